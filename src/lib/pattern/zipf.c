/* The block of rank k is drawn in proportion to 1 / k^theta. Ranks lie all over the region. */
#include <math.h>

#include "lib/pattern/pattern.h"

/* The area under x^-theta from 1 to x, and its inverse. Both stay exact near theta = 1. */
static double area(double x, double theta)
{
    return theta == 1 ? log(x) : expm1((1 - theta) * log(x)) / (1 - theta);
}

static double inverse_area(double y, double theta)
{
    return exp(theta == 1 ? y : log1p((1 - theta) * y) / (1 - theta));
}

/* Rejection-inversion, after Hörmann and Derflinger (1996), which needs no table. */
static void choose_zipf(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const double theta = pattern->parameters[0];
    const double ranks = (double)pattern->layout.blocks;
    const double low = area(1.5, theta) - 1;
    const double high = area(ranks + 0.5, theta);
    const struct frd_permutation scatter = frd_permutation_of(pattern->layout.blocks, 0);

    for (size_t filled = 0; filled < count;) {
        const double y = low + frd_random_fraction(&pattern->random) * (high - low);
        const double rank = fmax(1, fmin(round(inverse_area(y, theta)), ranks));
        if (y >= area(rank + 0.5, theta) - pow(rank, -theta))
            accesses[filled++].offset =
                frd_permute(&scatter, frd_min((uint64_t)rank, scatter.size) - 1);
    }
}

const struct frd_pattern_type frd_pattern_zipf = {
    .name = "zipf",
    .help = "a few blocks often, and most seldom",
    .parameters = {{"theta", "0.99", .real_max = 10}},
    .choose = choose_zipf,
};
