/* The user's own block numbers. */
#include "pattern/pattern.h"

static void choose_listed(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        accesses[i].offset = pattern->list[pattern->position + i];
}

const struct frd_pattern_type frd_pattern_list = {
    .name = "list",
    .is_seekable = true,
    .choose = choose_listed,
};
