/* Seeded random numbers: Wang Yi's wyrand, with Daniel Lemire's reduction in place of division. */
#ifndef FRD_BASE_RANDOM_H
#define FRD_BASE_RANDOM_H

#include <math.h>

#include "lib/base/base.h"

struct frd_random {
    uint64_t state;
};

static inline uint64_t frd_hash(uint64_t value)
{
    const frd_uint128 product = (frd_uint128)value * (value ^ UINT64_C(0xe7037ed1a0b428db));
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint64_t frd_random_next(struct frd_random *random)
{
    random->state += UINT64_C(0xa0761d6478bd642f);
    return frd_hash(random->state);
}

/* Maps 64 random bits evenly onto 0 to bound - 1. */
static inline uint64_t frd_reduce(uint64_t bits, uint64_t bound)
{
    return (uint64_t)(((frd_uint128)bits * bound) >> 64);
}

static inline uint64_t frd_random_below(struct frd_random *random, uint64_t bound)
{
    return frd_reduce(frd_random_next(random), bound);
}

/* From 0 up to, and not including, 1. */
static inline double frd_random_fraction(struct frd_random *random)
{
    return (double)(int64_t)(frd_random_next(random) >> 11) * 0x1p-53;
}

/* With a mean of 1: the time between two events of a Poisson process. */
static inline double frd_random_exponential(struct frd_random *random)
{
    return -log(1 - frd_random_fraction(random));
}

/* An independent seed for each purpose or client, so that one's draws never shift another's. */
static inline uint64_t frd_seed_for(uint64_t seed, uint64_t purpose)
{
    struct frd_random random = {seed};
    random.state = frd_random_next(&random) + purpose;
    random.state = frd_random_next(&random);
    return frd_random_next(&random);
}

#endif
