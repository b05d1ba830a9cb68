#include "lib/target/regions.h"

#include <stdlib.h>

#include "lib/base/array.h"

struct frd_file_region {
    uint64_t filesystem;
    uint64_t inode;
    struct frd_region region;
};

static void add(struct frd_regions *regions, struct frd_file_region region)
{
    struct frd_file_region *const each =
        regions->failed ? NULL : frd_array_grown(regions->each, regions->count, sizeof region);
    regions->failed = each == NULL;
    if (regions->failed)
        return;
    regions->each = each;
    each[regions->count++] = region;
}

/* A file that does not exist is known by its name, or else by its place among the targets. */
static uint64_t virtual_inode(const struct frd_target *target, uint32_t index)
{
    uint64_t hash = target->path != NULL ? 0 : index;
    for (const char *c = target->path; c != NULL && *c != '\0'; c++)
        hash = frd_seed_for(hash, (unsigned char)*c);
    return hash;
}

void frd_regions_add_targets(struct frd_regions *regions, const struct frd_targets *targets)
{
    for (uint32_t i = 0; i < targets->count; i++) {
        const struct frd_target *const target = &targets->each[i];
        add(regions,
            (struct frd_file_region){
                .filesystem = target->is_virtual ? FRD_UNKNOWN : target->facts.filesystem,
                .inode = target->is_virtual ? virtual_inode(target, i) : target->facts.inode,
                .region = target->region,
            });
    }
}

void frd_regions_add_all(struct frd_regions *regions, const struct frd_regions *others)
{
    regions->failed |= others->failed;
    for (size_t i = 0; i < others->count; i++)
        add(regions, others->each[i]);
}

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_file(const struct frd_file_region *a, const struct frd_file_region *b)
{
    return a->filesystem != b->filesystem ? order_of(a->filesystem, b->filesystem)
                                          : order_of(a->inode, b->inode);
}

static int by_file_and_offset(const void *left, const void *right)
{
    const struct frd_file_region *const a = left;
    const struct frd_file_region *const b = right;
    return by_file(a, b) != 0 ? by_file(a, b) : order_of(a->region.offset, b->region.offset);
}

uint64_t frd_regions_bytes(struct frd_regions *regions)
{
    if (regions->failed)
        return FRD_UNKNOWN;
    if (regions->count > 1)
        qsort(regions->each, regions->count, sizeof regions->each[0], by_file_and_offset);

    uint64_t bytes = 0;
    uint64_t counted_to = 0; /* in the current file */
    for (size_t i = 0; i < regions->count; i++) {
        const struct frd_region region = regions->each[i].region;
        if (i > 0 && by_file(&regions->each[i - 1], &regions->each[i]) != 0)
            counted_to = 0;
        const uint64_t start = frd_max(region.offset, counted_to);
        counted_to = frd_max(start, region.offset + region.size_bytes);
        bytes += frd_min(counted_to - start, INT64_MAX - bytes);
    }
    return bytes;
}

void frd_regions_free(struct frd_regions *regions)
{
    free(regions->each);
    *regions = (struct frd_regions){0};
}
