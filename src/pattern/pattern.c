#include "pattern/pattern.h"

static void rewind_loop(struct frd_pattern *pattern)
{
    pattern->position = 0;
    pattern->cursor = 0;
    pattern->random = (struct frd_random){pattern->seed};
}

struct frd_pattern frd_pattern_of(const struct frd_pattern_type *type, struct frd_layout layout,
                                  uint64_t count, uint64_t loops, uint64_t seed)
{
    struct frd_pattern pattern = {
        .type = type,
        .layout = layout,
        .seed = seed,
        .length = type->visits_once ? frd_min(count, layout.blocks) : count,
        .loops_left = loops,
    };
    rewind_loop(&pattern);
    return pattern;
}

size_t frd_pattern_fill(struct frd_pattern *pattern, struct frd_extent *accesses, size_t capacity)
{
    if (pattern->loops_left == 0)
        return 0;

    const size_t count = frd_min(capacity, pattern->length - pattern->position);
    pattern->type->choose(pattern, accesses, count);
    frd_layout_place(&pattern->layout, accesses, count);

    pattern->position += count;
    if (pattern->position == pattern->length) {
        pattern->loops_left--;
        rewind_loop(pattern);
    }
    return count;
}
