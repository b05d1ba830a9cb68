/*
 * The table pages of an index scan. A row lies where its key's order says with the probability
 * `correlation`, and otherwise at a shuffled place. Successive rows of one page make one access.
 */
#include "lib/pattern/pattern.h"

static uint64_t expected_accesses(const struct frd_pattern *pattern)
{
    const double rows = pattern->parameters[0];
    const double both_in_place = pattern->parameters[1] * pattern->parameters[1];
    const double accesses = (double)pattern->layout.blocks * (rows - both_in_place * (rows - 1));
    return accesses < 0x1p63 ? (uint64_t)accesses : INT64_MAX;
}

static void choose_index(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t blocks = pattern->layout.blocks;
    const uint64_t rows_per_page = (uint64_t)pattern->parameters[0];
    const uint64_t rows = frd_min(frd_saturating_product(blocks, rows_per_page), INT64_MAX);
    const struct frd_permutation shuffle = frd_permutation_of(rows, pattern->seed);

    for (size_t filled = 0; filled < count;) {
        const bool in_place = frd_random_fraction(&pattern->random) < pattern->parameters[1];
        const uint64_t key = pattern->cursor++;
        const uint64_t page = (in_place ? key : frd_permute(&shuffle, key)) / rows_per_page;

        pattern->cursor = pattern->cursor < rows ? pattern->cursor : 0;
        if (page != pattern->previous || blocks == 1)
            accesses[filled++].offset = pattern->previous = page;
    }
}

const struct frd_pattern_type frd_pattern_index = {
    .name = "index",
    .help = "an index scan; correlation 1 is table order",
    .parameters = {{"rows", "15", .quantity = {FRD_UNIT_COUNT, 1, 10000}},
                   {"correlation", "0", .real_max = 1}},
    .natural_length = expected_accesses,
    .choose = choose_index,
};
