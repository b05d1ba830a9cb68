/*
 * Cuts a region into numbered blocks, with no table, so that patterns deal only in numbers.
 *
 * When sizes vary, blocks come in pairs that add up to MIN + MAX, and a hash of the pair's number
 * places the cut between them. Sizes step by the greatest common divisor of MIN and MAX, which
 * keeps aligned limits aligned. The last block ends with the region, and may be short.
 */
#ifndef FRD_PATTERN_LAYOUT_H
#define FRD_PATTERN_LAYOUT_H

#include "lib/base/base.h"
#include "lib/os/file.h"

struct frd_block_size {
    uint32_t min_bytes;
    uint32_t max_bytes;
};

struct frd_layout {
    struct frd_region region;
    struct frd_block_size size;
    uint32_t step_bytes;
    uint32_t size_choices;
    uint64_t seed;
    uint64_t blocks;
    uint64_t file_bytes; /* not 0 if the region runs on through files of this size */
};

uint32_t frd_block_size_step(struct frd_block_size size);

struct frd_layout frd_layout_of(struct frd_region region, struct frd_block_size size,
                                uint64_t seed);

/* Turns the block numbers in each `offset` into byte extents. */
void frd_layout_place(const struct frd_layout *layout, struct frd_extent *accesses, size_t count);

#endif
