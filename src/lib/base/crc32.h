/* zlib's CRC-32, here because the small programs must run where zlib is missing. */
#ifndef FRD_BASE_CRC32_H
#define FRD_BASE_CRC32_H

#include "lib/base/base.h"

struct frd_crc32_table {
    uint32_t slices[8][256];
};

void frd_crc32_init(struct frd_crc32_table *table);

/* Start with a `crc` of 0. */
uint32_t frd_crc32(const struct frd_crc32_table *table, uint32_t crc, const uint8_t *data,
                   size_t length);

/* The CRC of two pieces of data, one after the other, from the CRC of each. */
uint32_t frd_crc32_join(uint32_t first, uint32_t second, uint64_t second_length);

#endif
