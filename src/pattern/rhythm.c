/* So many misses, then so many hits, and again. The hits are all of block 0, which the pool keeps.
 */
#include "pattern/pattern.h"

/* Misses take the even blocks from 2 up, shuffled, so that none adjoins another access. */
static void choose_rhythm(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t misses = (uint64_t)pattern->parameters[0];
    const uint64_t period = frd_max(misses + (uint64_t)pattern->parameters[1], 1);
    const uint64_t spares = (pattern->layout.blocks - 1) / 2;
    const struct frd_permutation order = frd_permutation_of(frd_max(spares, 1), pattern->seed);
    uint64_t beat = pattern->position % period;

    for (size_t i = 0; i < count; i++) {
        accesses[i].offset = 0;
        if (beat < misses && spares > 0) {
            accesses[i].offset = 2 + 2 * frd_permute(&order, pattern->cursor++);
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
