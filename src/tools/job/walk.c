#include "tools/job/walk.h"

#include <string.h>

#include "lib/base/assert.h"
#include "tools/job/block_map.h"

static uint64_t bytes_of(struct frd_amount amount, uint64_t whole_bytes)
{
    return amount.is_percent ? (uint64_t)((frd_uint128)whole_bytes * amount.value / 100)
                             : amount.value;
}

static bool sizes_vary(const struct frd_job_shape *shape)
{
    return shape->sizes.min_bytes != shape->sizes.max_bytes;
}

struct frd_job_walk frd_job_walk_of(const struct frd_job_shape *shape, uint64_t file_bytes,
                                    uint32_t client, uint64_t loops)
{
    const uint64_t least = shape->sizes.min_bytes;
    FRD_ASSERT(least > 0);
    const uint64_t shift = frd_saturating_product(bytes_of(shape->increment, file_bytes), client);
    uint64_t offset =
        frd_min(bytes_of(shape->offset, file_bytes) + frd_min(shift, INT64_MAX), INT64_MAX);
    if (shape->offset.is_percent || shape->increment.is_percent)
        offset = frd_round_up(offset, least);

    const uint64_t rest = file_bytes - frd_min(offset, file_bytes);
    uint64_t size = shape->size.value > 0 ? bytes_of(shape->size, file_bytes) : rest;
    if (shape->size.is_percent)
        size = frd_min(size, rest);
    if (shape->size.is_percent && shape->size.value < 100)
        size -= size % least;

    /* A scan or zipf reads the last block whole, past the region's end, if the file has it all. */
    const bool is_zipf = shape->order == FRD_JOB_ZIPF;
    const bool overshoots = (shape->order == FRD_JOB_FORWARD || is_zipf) && !sizes_vary(shape) &&
                            size >= least && frd_round_up(size, least) <= rest;
    const uint64_t reach = overshoots ? frd_round_up(size, least) : size;
    return (struct frd_job_walk){
        .shape = shape,
        .region = {offset, size},
        .reach_bytes = reach,
        .blocks = reach / least,
        .amount_bytes = shape->io_size.value > 0 ? bytes_of(shape->io_size, size) : size,
        .loops = loops,
        .zipf = is_zipf ? frd_job_zipf_of(reach / least, shape->theta) : (struct frd_job_zipf){0},
    };
}

uint64_t frd_job_map_bytes(const struct frd_job_walk *walk)
{
    return walk->shape->order == FRD_JOB_SHUFFLED && sizes_vary(walk->shape)
               ? frd_block_map_bytes(walk->blocks)
               : 0;
}

static uint64_t wanted_bytes(const struct frd_job_walk *walk)
{
    return walk->shape->time_based ? UINT64_MAX
                                   : frd_saturating_product(walk->amount_bytes, walk->loops);
}

/* fio tries the sizes of bssplit from the rarest to the commonest. */
static bool is_tried_before(const struct frd_share *one, const struct frd_share *other)
{
    return one->percent != other->percent ? one->percent < other->percent : one < other;
}

/* A size that does not fit gives way to the next that does. After the last, fio draws again. */
static uint32_t draw_share(const struct frd_job_shape *shape, struct frd_random *random,
                           uint64_t room_bytes)
{
    const struct frd_share *const end = shape->shares + shape->share_count;

    for (bool any_fits = true; any_fits;) {
        const struct frd_share *drawn = shape->shares;
        for (uint64_t lot = frd_random_below(random, 100); lot >= drawn->percent; drawn++)
            lot -= drawn->percent;
        if (drawn->bytes <= room_bytes)
            return drawn->bytes;

        const struct frd_share *next = NULL;
        any_fits = false;
        for (const struct frd_share *share = shape->shares; share < end; share++) {
            if (share->percent == 0 || share->bytes > room_bytes)
                continue;
            any_fits = true;
            if (is_tried_before(drawn, share) && (next == NULL || is_tried_before(share, next)))
                next = share;
        }
        if (next != NULL)
            return next->bytes;
    }
    return shape->sizes.min_bytes;
}

/* One of the sizes that fit. There must be room for the least. */
static uint32_t draw_length(struct frd_pattern *pattern, uint64_t room_bytes)
{
    const struct frd_job_shape *const shape = ((const struct frd_job_walk *)pattern->state)->shape;
    const struct frd_block_size sizes = shape->sizes;
    if (shape->share_count > 0)
        return draw_share(shape, &pattern->random, room_bytes);

    const uint64_t lots =
        room_bytes < sizes.max_bytes ? room_bytes - room_bytes % sizes.min_bytes : sizes.max_bytes;
    const uint32_t lot = (uint32_t)frd_random_below(&pattern->random, lots);
    return (uint32_t)frd_min(sizes.min_bytes + lot - lot % sizes.min_bytes, sizes.max_bytes);
}

static size_t scan(struct frd_pattern *pattern, struct frd_extent *accesses, size_t capacity)
{
    struct frd_job_walk *const walk = pattern->state;
    const uint32_t least = walk->shape->sizes.min_bytes;
    const uint64_t wanted = wanted_bytes(walk);
    const bool varies = sizes_vary(walk->shape);

    size_t count = 0;
    for (; count < capacity && walk->bytes < wanted; count++) {
        const uint64_t room = walk->reach_bytes - pattern->cursor;
        if (room < least)
            break;
        const uint32_t length = varies ? draw_length(pattern, room) : least;
        accesses[count] = (struct frd_extent){walk->region.offset + pattern->cursor, length, 0};
        pattern->cursor += length;
        walk->bytes += length;
    }
    return count;
}

/*
 * Each block once, in reads of varying size. fio draws any block, moves on to the next that is
 * unread, and cuts the read short at one that is not. So reads tend to begin where others ended,
 * and are longer than if each began at a random unread block.
 */
static size_t fill_gaps(struct frd_pattern *pattern, struct frd_extent *accesses, size_t capacity)
{
    struct frd_job_walk *const walk = pattern->state;
    const uint32_t least = walk->shape->sizes.min_bytes;
    const uint64_t wanted = wanted_bytes(walk);
    const uint64_t blocks = walk->blocks;

    size_t count = 0;
    for (; count < capacity && walk->bytes < wanted; count++) {
        uint64_t block =
            frd_block_map_next(walk->taken, blocks, frd_random_below(&pattern->random, blocks));
        if (block == blocks)
            block = frd_block_map_next(walk->taken, blocks, 0);
        if (block == blocks)
            break;

        const uint64_t start = block * least;
        const uint32_t drawn = draw_length(pattern, walk->region.size_bytes - start);
        uint32_t length = 0;
        while (length < drawn && block < blocks && frd_block_map_take(walk->taken, blocks, block++))
            length += least;
        length = (uint32_t)frd_min(length, drawn);
        accesses[count] = (struct frd_extent){walk->region.offset + start, length, 0};
        walk->bytes += length;
    }
    return count;
}

/* Turns the block numbers in `accesses` into reads, and returns how many the job still wants. */
static size_t place(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    struct frd_job_walk *const walk = pattern->state;
    const uint32_t least = walk->shape->sizes.min_bytes;
    const uint64_t wanted = wanted_bytes(walk);
    const bool varies = sizes_vary(walk->shape);

    size_t kept = 0;
    for (; kept < count && walk->bytes < wanted; kept++) {
        const uint64_t start = accesses[kept].offset * least;
        const uint32_t length = varies ? draw_length(pattern, walk->reach_bytes - start) : least;
        accesses[kept] = (struct frd_extent){walk->region.offset + start, length, 0};
        walk->bytes += length;
    }
    return kept;
}

static size_t generate(struct frd_pattern *pattern, struct frd_extent *accesses, size_t capacity)
{
    const struct frd_job_walk *const walk = pattern->state;
    size_t count = capacity;

    switch (walk->shape->order) {
    case FRD_JOB_FORWARD:
        return scan(pattern, accesses, capacity);
    case FRD_JOB_SHUFFLED:
        if (walk->taken != NULL)
            return fill_gaps(pattern, accesses, capacity);
        count = frd_min(capacity, walk->blocks - pattern->position);
        frd_pattern_shuffle.choose(pattern, accesses, count);
        break;
    case FRD_JOB_UNIFORM:
        frd_pattern_random.choose(pattern, accesses, count);
        break;
    case FRD_JOB_ZIPF:
        frd_job_zipf_choose(&walk->zipf, pattern, accesses, count);
        break;
    }
    pattern->position += count;
    return place(pattern, accesses, count);
}

const struct frd_pattern_type frd_pattern_job = {
    .name = "job", .gives_extents = true, .generate = generate};

static void start_pass(struct frd_pattern *pattern, uint64_t seed_change)
{
    struct frd_job_walk *const walk = pattern->state;
    pattern->seed ^= walk->seed_change ^ seed_change;
    walk->seed_change = seed_change;
    pattern->position = pattern->cursor = 0;
    pattern->random = (struct frd_random){pattern->seed};
    if (walk->taken != NULL)
        memset(walk->taken, 0, frd_job_map_bytes(walk));
}

void frd_job_rewind(struct frd_pattern *pattern)
{
    start_pass(pattern, 0);
}

bool frd_job_next_pass(struct frd_pattern *pattern)
{
    struct frd_job_walk *const walk = pattern->state;
    const struct frd_job_shape *const shape = walk->shape;
    const bool lacks_io =
        shape->io_size.value > 0 && walk->bytes + shape->sizes.max_bytes <= walk->amount_bytes;

    walk->passes++;
    if (walk->bytes >= wanted_bytes(walk) ||
        !(shape->time_based || walk->passes < walk->loops || lacks_io))
        return false;
    start_pass(pattern, shape->repeats_order ? 0 : frd_seed_for(pattern->seed, walk->passes));
    return true;
}
