#include "tools/job/walk.h"

#include <string.h>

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

    /* A scan reads its last block whole, past the region's end, if the file has all of it. */
    const bool overshoots =
        shape->order == FRD_JOB_FORWARD && !sizes_vary(shape) && frd_round_up(size, least) <= rest;
    return (struct frd_job_walk){
        .shape = shape,
        .region = {offset, size},
        .reach_bytes = overshoots ? frd_round_up(size, least) : size,
        .blocks = size / least,
        .amount_bytes = shape->io_size.value > 0 ? bytes_of(shape->io_size, size) : size,
        .loops = loops,
    };
}

uint64_t frd_job_map_bytes(const struct frd_job_walk *walk)
{
    return walk->shape->order == FRD_JOB_SHUFFLED && sizes_vary(walk->shape)
               ? frd_divide_up(walk->blocks, 64) * sizeof *walk->taken
               : 0;
}

static uint64_t wanted_bytes(const struct frd_job_walk *walk)
{
    return walk->shape->time_based ? UINT64_MAX
                                   : frd_saturating_product(walk->amount_bytes, walk->loops);
}

/* The least size stands in for one that does not fit. */
static uint32_t draw_length(struct frd_pattern *pattern, uint64_t room_bytes)
{
    const struct frd_job_shape *const shape = ((const struct frd_job_walk *)pattern->state)->shape;
    const struct frd_block_size sizes = shape->sizes;
    uint32_t length;

    if (shape->share_count > 0) {
        const struct frd_share *share = shape->shares;
        for (uint64_t lot = frd_random_below(&pattern->random, 100); lot >= share->percent; share++)
            lot -= share->percent;
        length = share->bytes;
    } else {
        const uint32_t lot = (uint32_t)frd_random_below(&pattern->random, sizes.max_bytes);
        length = (uint32_t)frd_min(sizes.min_bytes + lot - lot % sizes.min_bytes, sizes.max_bytes);
    }
    return length <= room_bytes ? length : sizes.min_bytes;
}

/* Shortens a read to the blocks that this pass has not had yet, which may be none. */
static uint32_t take_blocks(struct frd_job_walk *walk, uint64_t block, uint32_t length)
{
    uint32_t taken_bytes = 0;
    for (; taken_bytes < length && block < walk->blocks; block++) {
        const uint64_t bit = UINT64_C(1) << block % 64;
        if (walk->taken[block / 64] & bit)
            break;
        walk->taken[block / 64] |= bit;
        taken_bytes += walk->shape->sizes.min_bytes;
    }
    return (uint32_t)frd_min(taken_bytes, length);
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

/* Turns the block numbers in `accesses` into reads, and returns how many are left. */
static size_t place(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count)
{
    struct frd_job_walk *const walk = pattern->state;
    const uint32_t least = walk->shape->sizes.min_bytes;
    const uint64_t wanted = wanted_bytes(walk);
    const bool varies = sizes_vary(walk->shape);

    size_t kept = 0;
    for (size_t i = 0; i < count && walk->bytes < wanted; i++) {
        const uint64_t block = accesses[i].offset;
        const uint64_t start = block * least;
        uint32_t length = varies ? draw_length(pattern, walk->region.size_bytes - start) : least;
        if (walk->taken != NULL)
            length = take_blocks(walk, block, length);
        accesses[kept] = (struct frd_extent){walk->region.offset + start, length, 0};
        kept += length > 0;
        walk->bytes += length;
    }
    return kept;
}

static size_t generate(struct frd_pattern *pattern, struct frd_extent *accesses, size_t capacity)
{
    static const struct frd_pattern_type *const choosers[] = {
        [FRD_JOB_SHUFFLED] = &frd_pattern_shuffle,
        [FRD_JOB_UNIFORM] = &frd_pattern_random,
        [FRD_JOB_ZIPF] = &frd_pattern_zipf,
    };
    const struct frd_job_walk *const walk = pattern->state;
    if (walk->shape->order == FRD_JOB_FORWARD)
        return scan(pattern, accesses, capacity);

    const struct frd_pattern_type *const chooser = choosers[walk->shape->order];
    size_t kept = 0;
    while (kept == 0 && walk->bytes < wanted_bytes(walk)) {
        const size_t count =
            chooser->visits_once ? frd_min(capacity, walk->blocks - pattern->position) : capacity;
        if (count == 0)
            break;
        chooser->choose(pattern, accesses, count);
        pattern->position += count;
        kept = place(pattern, accesses, count);
    }
    return kept;
}

const struct frd_pattern_type frd_pattern_job = {
    .name = "job", .gives_extents = true, .generate = generate};

void frd_job_rewind(struct frd_pattern *pattern)
{
    const struct frd_job_walk *const walk = pattern->state;
    pattern->position = pattern->cursor = 0;
    pattern->random = (struct frd_random){pattern->seed};
    if (walk->taken != NULL)
        memset(walk->taken, 0, frd_job_map_bytes(walk));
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
    frd_job_rewind(pattern);
    return true;
}
