/* Castagnoli's CRC-32C, by the CPU's own instruction where it has one. */
#ifndef FRD_TOOLS_WAL_OS_CRC32C_H
#define FRD_TOOLS_WAL_OS_CRC32C_H

#include "lib/base/crc32.h"

struct frd_crc32c {
    bool in_hardware; /* clear it for the portable twin */
    struct frd_crc32_table table;
};

void frd_crc32c_init(struct frd_crc32c *engine);

/* Start with a `crc` of 0. */
uint32_t frd_crc32c(const struct frd_crc32c *engine, uint32_t crc, const uint8_t *data,
                    size_t length);

#endif
