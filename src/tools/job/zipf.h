/*
 * fio's random_distribution=zipf. It is not `--pattern zipf`: its ranks only approximate Zipf's
 * law, and several ranks may share a block, so it reads fewer distinct blocks.
 */
#ifndef FRD_TOOLS_JOB_ZIPF_H
#define FRD_TOOLS_JOB_ZIPF_H

#include "lib/pattern/pattern.h"

struct frd_job_zipf {
    uint64_t blocks;
    double first_share;     /* of the draws that go to rank 0 */
    double first_two_share; /* to ranks 0 and 1 */
    double alpha;
    double eta;
};

struct frd_job_zipf frd_job_zipf_of(uint64_t blocks, double theta);

/* Puts a block number in each access's `offset`. The pattern's seed decides which are hot. */
void frd_job_zipf_choose(const struct frd_job_zipf *zipf, struct frd_pattern *pattern,
                         struct frd_extent *accesses, size_t count);

#endif
