/* The user's own block numbers, or a workload's reads. */
#include <string.h>

#include "lib/pattern/pattern.h"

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

static void choose_extents(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    memcpy(accesses, &pattern->extents[pattern->position], count * sizeof *accesses);
}

const struct frd_pattern_type frd_pattern_extents = {
    .name = "extents",
    .is_seekable = true,
    .gives_extents = true,
    .choose = choose_extents,
};
