#include "lib/pattern/layout.h"

#include "lib/base/random.h"

uint32_t frd_block_size_step(struct frd_block_size size)
{
    while (size.min_bytes != 0)
        size = (struct frd_block_size){size.max_bytes % size.min_bytes, size.min_bytes};
    return size.max_bytes;
}

static uint64_t pair_bytes(const struct frd_layout *layout)
{
    return (uint64_t)layout->size.min_bytes + layout->size.max_bytes;
}

static uint64_t first_of_pair_bytes(const struct frd_layout *layout, uint64_t pair)
{
    const uint64_t choice = frd_reduce(frd_seed_for(layout->seed, pair), layout->size_choices);
    return layout->size.min_bytes + choice * layout->step_bytes;
}

struct frd_layout frd_layout_of(struct frd_region region, struct frd_block_size size, uint64_t seed)
{
    const uint32_t step_bytes = frd_block_size_step(size);
    struct frd_layout layout = {
        .region = region,
        .size = size,
        .step_bytes = step_bytes,
        .size_choices = (size.max_bytes - size.min_bytes) / step_bytes + 1,
        .seed = seed,
    };
    const uint64_t pairs = region.size_bytes / pair_bytes(&layout);
    const uint64_t rest_bytes = region.size_bytes % pair_bytes(&layout);
    layout.blocks =
        2 * pairs + (rest_bytes > 0) + (rest_bytes > first_of_pair_bytes(&layout, pairs));
    return layout;
}

static struct frd_extent extent_at(struct frd_region region, uint64_t start, uint64_t length)
{
    return (struct frd_extent){
        .offset = region.offset + start,
        .length = (uint32_t)frd_min(length, region.size_bytes - start),
    };
}

static struct frd_extent varying_extent(const struct frd_layout *layout, uint64_t block)
{
    const uint64_t start = block / 2 * pair_bytes(layout);
    const uint64_t first_bytes = first_of_pair_bytes(layout, block / 2);
    if (block % 2 == 0)
        return extent_at(layout->region, start, first_bytes);
    return extent_at(layout->region, start + first_bytes, pair_bytes(layout) - first_bytes);
}

void frd_layout_place(const struct frd_layout *layout, struct frd_extent *accesses, size_t count)
{
    const struct frd_region region = layout->region;
    const uint64_t block_bytes = layout->size.min_bytes;

    if (layout->size_choices == 1 && layout->blocks * block_bytes == region.size_bytes)
        for (size_t i = 0; i < count; i++)
            accesses[i] = (struct frd_extent){region.offset + accesses[i].offset * block_bytes,
                                              (uint32_t)block_bytes, 0};
    else if (layout->size_choices == 1)
        for (size_t i = 0; i < count; i++)
            accesses[i] = extent_at(region, accesses[i].offset * block_bytes, block_bytes);
    else
        for (size_t i = 0; i < count; i++)
            accesses[i] = varying_extent(layout, accesses[i].offset);

    for (size_t i = 0; layout->file_bytes != 0 && i < count; i++) {
        accesses[i].file = (uint32_t)(accesses[i].offset / layout->file_bytes);
        accesses[i].offset %= layout->file_bytes;
    }
}
