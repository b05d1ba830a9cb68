/* PostgreSQL writes numbers in its machine's byte order, and does not always align them. */
#ifndef FRD_TOOLS_WAL_LOG_BYTES_H
#define FRD_TOOLS_WAL_LOG_BYTES_H

#include <string.h>

#include "lib/base/base.h"

static inline uint16_t frd_load16(const uint8_t *at)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint32_t frd_load32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint64_t frd_load64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

#endif
