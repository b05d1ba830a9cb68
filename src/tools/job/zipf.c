/* After Gray and others, "Quickly generating billion-record synthetic databases" (1994). */
#include "tools/job/zipf.h"

#include <math.h>

enum {
    WEIGHED_RANKS = 10000000, /* fio leaves later ranks out of the total weight */
    EXACT_RANKS = 100,
};

/* 2^64 over the golden ratio squared, by which fio scatters the ranks. */
#define SCATTER UINT64_C(0x61C8864680B583EB)

/* The sum of k^-theta for k from 1 to `ranks`. An integral stands in for its long, smooth tail. */
static double zeta(uint64_t ranks, double theta)
{
    const uint64_t exact = frd_min(ranks, EXACT_RANKS);
    double sum =
        (pow((double)ranks + 0.5, 1 - theta) - pow((double)exact + 0.5, 1 - theta)) / (1 - theta);
    for (uint64_t rank = 1; rank <= exact; rank++)
        sum += pow((double)rank, -theta);
    return sum;
}

struct frd_job_zipf frd_job_zipf_of(uint64_t blocks, double theta)
{
    /* The method divides by 1 - theta, and is continuous there. */
    if (fabs(1 - theta) < 1e-6)
        theta = 1 + 1e-6;
    const double total = zeta(frd_min(blocks, WEIGHED_RANKS), theta);
    const double first_two_share = zeta(2, theta) / total;

    return (struct frd_job_zipf){
        .blocks = blocks,
        .first_share = 1 / total,
        .first_two_share = first_two_share,
        .alpha = 1 / (1 - theta),
        .eta = blocks > 2 ? (1 - pow(2 / (double)blocks, 1 - theta)) / (1 - first_two_share) : 0,
    };
}

void frd_job_zipf_choose(const struct frd_job_zipf *zipf, struct frd_pattern *pattern,
                         struct frd_extent *accesses, size_t count)
{
    const uint64_t hottest = frd_seed_for(pattern->seed, 1) >> 32;
    const double blocks = (double)zipf->blocks;

    for (size_t i = 0; i < count; i++) {
        const double lot = frd_random_fraction(&pattern->random);
        uint64_t rank = lot >= zipf->first_share;
        if (lot >= zipf->first_two_share)
            rank = (uint64_t)(blocks * fmin(pow(1 - zipf->eta * (1 - lot), zipf->alpha), 1));
        accesses[i].offset = (rank * SCATTER + hottest) % zipf->blocks;
    }
}
