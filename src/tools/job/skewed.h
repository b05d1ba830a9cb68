/*
 * Draws blocks by fio's random_distribution. Its zipf is not `--pattern zipf`: its ranks only
 * approximate Zipf's law, and several ranks may share a block, so it reads fewer distinct blocks.
 */
#ifndef FRD_TOOLS_JOB_SKEWED_H
#define FRD_TOOLS_JOB_SKEWED_H

#include "lib/pattern/pattern.h"
#include "tools/job/jobfile/skew.h"

struct frd_skewed {
    const struct frd_skew *skew;
    uint64_t blocks;
    uint32_t block_bytes;

    /* For zipf. */
    double first_share;     /* of the draws that go to rank 0 */
    double first_two_share; /* to ranks 0 and 1 */
    double alpha;           /* for Pareto too */
    double eta;
};

struct frd_skewed frd_skewed_of(const struct frd_skew *skew, uint64_t blocks, uint32_t block_bytes);

/* False if a zone ends past the last block. */
bool frd_skewed_fits(const struct frd_skewed *skewed);

/* Puts a block number in each access's `offset`. The pattern's seed decides which are hot. */
void frd_skewed_choose(const struct frd_skewed *skewed, struct frd_pattern *pattern,
                       struct frd_extent *accesses, size_t count);

#endif
