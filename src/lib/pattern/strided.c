/* Patterns that go up through the region in regular steps. */
#include "lib/pattern/pattern.h"

#define BLOCKS(least) .quantity = {FRD_UNIT_COUNT, least, UINT32_MAX}

static uint64_t one_pass_of_strides(const struct frd_pattern *pattern)
{
    return frd_divide_up(pattern->layout.blocks, (uint64_t)pattern->parameters[0]);
}

/* Each pass begins one block further on than the last. */
static void choose_strided(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t blocks = pattern->layout.blocks;
    const uint64_t stride = frd_min((uint64_t)pattern->parameters[0], blocks);

    for (size_t i = 0; i < count; i++) {
        accesses[i].offset = pattern->cursor;
        pattern->cursor += stride;
        if (pattern->cursor >= blocks)
            pattern->cursor = (pattern->cursor + 1) % stride;
    }
}

const struct frd_pattern_type frd_pattern_strided = {
    .name = "strided",
    .help = "every Nth block",
    .parameters = {{"stride", "2", BLOCKS(1)}},
    .visits_once = true,
    .natural_length = one_pass_of_strides,
    .choose = choose_strided,
};

static void choose_cyclic(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t cycle = frd_min((uint64_t)pattern->parameters[0], pattern->layout.blocks);
    for (size_t i = 0; i < count; i++) {
        accesses[i].offset = pattern->cursor++;
        pattern->cursor = pattern->cursor < cycle ? pattern->cursor : 0;
    }
}

const struct frd_pattern_type frd_pattern_cyclic = {
    .name = "cyclic",
    .help = "the first blocks, over and over",
    .parameters = {{"blocks", "1000", BLOCKS(1)}},
    .choose = choose_cyclic,
};

static void choose_runs(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t blocks = pattern->layout.blocks;
    const uint64_t length = frd_min((uint64_t)pattern->parameters[0], blocks);
    const uint64_t gap = (uint64_t)pattern->parameters[1];
    uint64_t within = pattern->position % length;

    for (size_t i = 0; i < count; i++) {
        if (within == 0 && gap == 0)
            pattern->cursor = frd_random_below(&pattern->random, blocks - length + 1);
        else if (within == 0 && pattern->position + i > 0)
            pattern->cursor = pattern->cursor + gap + length <= blocks ? pattern->cursor + gap : 0;
        accesses[i].offset = pattern->cursor++;
        within = within + 1 < length ? within + 1 : 0;
    }
}

const struct frd_pattern_type frd_pattern_runs = {
    .name = "runs",
    .help = "runs at random, or ascending with a gap",
    .parameters = {{"length", "8", BLOCKS(1)}, {"gap", "0", BLOCKS(0)}},
    .choose = choose_runs,
};
