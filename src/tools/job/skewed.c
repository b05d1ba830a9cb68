#include "tools/job/skewed.h"

#include <math.h>

enum {
    WEIGHED_RANKS = 10000000, /* fio leaves later ranks out of the total weight */
    EXACT_RANKS = 100,
    NORMAL_TERMS = 12, /* fio's "normal" is the mean of so many even draws */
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

/* After Gray and others, "Quickly generating billion-record synthetic databases" (1994). */
static void prepare_zipf(struct frd_skewed *zipf, double theta)
{
    /* The method divides by 1 - theta, and is continuous there. */
    if (fabs(1 - theta) < 1e-6)
        theta = 1 + 1e-6;
    const double total = zeta(frd_min(zipf->blocks, WEIGHED_RANKS), theta);

    zipf->first_share = 1 / total;
    zipf->first_two_share = zeta(2, theta) / total;
    zipf->alpha = 1 / (1 - theta);
    if (zipf->blocks > 2)
        zipf->eta = (1 - pow(2 / (double)zipf->blocks, 1 - theta)) / (1 - zipf->first_two_share);
}

struct frd_skewed frd_skewed_of(const struct frd_skew *skew, uint64_t blocks, uint32_t block_bytes)
{
    struct frd_skewed skewed = {skew, blocks, .block_bytes = block_bytes};
    if (skew->kind == FRD_SKEW_ZIPF)
        prepare_zipf(&skewed, skew->parameter);
    if (skew->kind == FRD_SKEW_PARETO)
        skewed.alpha = log(skew->parameter) / log(1 - skew->parameter);
    return skewed;
}

bool frd_skewed_fits(const struct frd_skewed *skewed)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < skewed->skew->zone_count; i++)
        bytes += skewed->skew->zones[i].size;
    return skewed->skew->kind != FRD_SKEW_ZONED_ABS ||
           bytes / skewed->block_bytes <= skewed->blocks;
}

static uint64_t draw_zipf_rank(const struct frd_skewed *zipf, struct frd_random *random)
{
    const double lot = frd_random_fraction(random);
    if (lot < zipf->first_two_share)
        return lot >= zipf->first_share;
    return (uint64_t)((double)zipf->blocks * fmin(pow(1 - zipf->eta * (1 - lot), zipf->alpha), 1));
}

/* The deviation adds an even draw from a span about that mean. */
static uint64_t draw_normal_rank(const struct frd_skewed *normal, struct frd_random *random)
{
    const double deviation = normal->skew->parameter, blocks = (double)normal->blocks;
    const uint64_t span =
        deviation > 0 ? (uint64_t)fmin(ceil(blocks * deviation / 100), blocks / 2) : 0;
    frd_uint128 sum = 0;

    for (int i = 0; i < NORMAL_TERMS; i++)
        sum += frd_random_below(random, normal->blocks + 1);
    const uint64_t mean = (uint64_t)((sum + NORMAL_TERMS - 1) / NORMAL_TERMS);
    return mean + frd_random_below(random, span) - span / 2;
}

static uint64_t draw_in_zone(const struct frd_skewed *zoned, struct frd_random *random)
{
    const struct frd_zone *zone = zoned->skew->zones;
    uint64_t start = 0;
    for (uint64_t lot = frd_random_below(random, 100); lot >= zone->percent; zone++) {
        lot -= zone->percent;
        start += zone->size;
    }

    const bool is_absolute = zoned->skew->kind == FRD_SKEW_ZONED_ABS;
    const uint64_t first = is_absolute ? start / zoned->block_bytes
                                       : (uint64_t)((frd_uint128)start * zoned->blocks / 100);
    const uint64_t count = is_absolute ? (start + zone->size) / zoned->block_bytes - first
                                       : (uint64_t)((frd_uint128)zone->size * zoned->blocks / 100);
    return frd_min(first + frd_random_below(random, count), zoned->blocks - 1);
}

void frd_skewed_choose(const struct frd_skewed *skewed, struct frd_pattern *pattern,
                       struct frd_extent *accesses, size_t count)
{
    const enum frd_skew_kind kind = skewed->skew->kind;
    const uint64_t hottest = frd_seed_for(pattern->seed, 1) >> 32;
    struct frd_random *const random = &pattern->random;

    for (size_t i = 0; i < count; i++) {
        uint64_t block;
        if (kind == FRD_SKEW_ZIPF)
            block = draw_zipf_rank(skewed, random) * SCATTER + hottest;
        else if (kind == FRD_SKEW_PARETO)
            block = (uint64_t)((double)(skewed->blocks - 1) *
                               pow(frd_random_fraction(random), skewed->alpha)) *
                        SCATTER +
                    hottest;
        else if (kind == FRD_SKEW_NORMAL)
            block = draw_normal_rank(skewed, random) * SCATTER;
        else
            block = draw_in_zone(skewed, random);
        accesses[i].offset = block % skewed->blocks;
    }
}
