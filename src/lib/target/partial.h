/* Caching a seeded share of a region's blocks, and no others. */
#ifndef FRD_TARGET_PARTIAL_H
#define FRD_TARGET_PARTIAL_H

#include "lib/base/watch.h"
#include "lib/target/target.h"

/* With one seed, a larger share holds all the blocks of a smaller one. */
struct frd_block_choice {
    double share;
    uint64_t block_bytes; /* it is rounded up to whole pages */
    uint64_t seed;
};

/* Evict the file first. */
bool frd_cache_warm_part(const struct frd_target *target, struct frd_block_choice choice,
                         const struct frd_watch *watch, struct frd_error *error);

#endif
