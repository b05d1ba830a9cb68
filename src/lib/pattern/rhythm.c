/*
 * So many misses, then so many hits, and again. The hits are all of block 0, which the pool keeps.
 * Misses take the even blocks from 2 up, shuffled, so that none adjoins another access. These are
 * dealt out among the lanes, so that one client's miss is never another's hit.
 */
#include "lib/pattern/pattern.h"

static uint64_t period_of(const struct frd_pattern *pattern)
{
    return frd_max((uint64_t)(pattern->parameters[0] + pattern->parameters[1]), 1);
}

static uint64_t spares_of(const struct frd_pattern *pattern)
{
    return (pattern->layout.blocks - 1) / 2 / pattern->lanes;
}

uint64_t frd_rhythm_cycle(const struct frd_pattern *pattern)
{
    const uint64_t misses = (uint64_t)pattern->parameters[0];
    const uint64_t period = period_of(pattern);
    const uint64_t in_loop =
        pattern->length / period * misses + frd_min(pattern->length % period, misses);

    if (in_loop > spares_of(pattern))
        return spares_of(pattern);
    return in_loop > 0 && pattern->loops_left > 1 ? in_loop : UINT64_MAX;
}

static void choose_rhythm(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t misses = (uint64_t)pattern->parameters[0];
    const uint64_t period = period_of(pattern);
    const uint64_t spares = spares_of(pattern);
    const struct frd_permutation order = frd_permutation_of(frd_max(spares, 1), pattern->seed);
    uint64_t beat = pattern->position % period;

    for (size_t i = 0; i < count; i++) {
        accesses[i].offset = 0;
        if (beat < misses && spares > 0) {
            const uint64_t spare = frd_permute(&order, pattern->cursor++);
            accesses[i].offset = 2 + 2 * (spare * pattern->lanes + pattern->lane);
            pattern->cursor = pattern->cursor < spares ? pattern->cursor : 0;
        }
        beat = beat + 1 < period ? beat + 1 : 0;
    }
}

const struct frd_pattern_type frd_pattern_rhythm = {
    .name = "rhythm",
    .help = "so many misses of the pool, then so many hits",
    .parameters = {{"miss", "1", .quantity = {FRD_UNIT_COUNT, 0, UINT32_MAX}},
                   {"hit", "10", .quantity = {FRD_UNIT_COUNT, 0, UINT32_MAX}}},
    .needs_block_zero = true,
    .choose = choose_rhythm,
};
