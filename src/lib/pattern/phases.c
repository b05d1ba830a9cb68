/* A workload that keeps changing: single blocks at random, then runs, then mostly hits. */
#include "lib/pattern/pattern.h"

enum phase {
    SINGLES,
    RUNS,
    MOSTLY_HITS,
    PHASE_COUNT,
};

enum {
    RUN_BLOCKS = 32,
    MISS_EVERY = 20,
};

static void choose_phased(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t blocks = pattern->layout.blocks;
    const uint64_t length = (uint64_t)pattern->parameters[0];

    for (size_t i = 0; i < count; i++) {
        const uint64_t position = pattern->position + i;
        const enum phase phase = (enum phase)(position / length % PHASE_COUNT);
        const bool runs_on = phase == RUNS && position % RUN_BLOCKS != 0;

        if (phase == MOSTLY_HITS && position % MISS_EVERY != 0)
            pattern->cursor = 0;
        else if (runs_on && pattern->cursor + 1 < blocks)
            pattern->cursor++;
        else
            pattern->cursor = frd_random_below(&pattern->random, blocks);
        accesses[i].offset = pattern->cursor;
    }
}

const struct frd_pattern_type frd_pattern_phases = {
    .name = "phases",
    .help = "random, runs and mostly hits, in turn",
    .parameters = {{"length", "2000", .quantity = {FRD_UNIT_COUNT, 1, UINT32_MAX}}},
    .needs_block_zero = true,
    .choose = choose_phased,
};
