/* Every block in file order, or in its reverse. */
#include "lib/pattern/pattern.h"

static void choose_forward(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t first = pattern->position;
    for (size_t i = 0; i < count; i++)
        accesses[i].offset = first + i;
}

static void choose_backward(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    const uint64_t first = pattern->layout.blocks - 1 - pattern->position;
    for (size_t i = 0; i < count; i++)
        accesses[i].offset = first - i;
}

static uint64_t every_block(const struct frd_pattern *pattern)
{
    return pattern->layout.blocks;
}

const struct frd_pattern_type frd_pattern_forward = {
    .name = "forward",
    .help = "every block, first to last",
    .visits_once = true,
    .is_scan = true,
    .is_seekable = true,
    .natural_length = every_block,
    .choose = choose_forward,
};

const struct frd_pattern_type frd_pattern_backward = {
    .name = "backward",
    .help = "every block, last to first",
    .visits_once = true,
    .is_scan = true,
    .is_seekable = true,
    .natural_length = every_block,
    .choose = choose_backward,
};
