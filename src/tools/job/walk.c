#include "tools/job/walk.h"

uint64_t frd_job_amount_bytes(const struct frd_job_shape *shape, uint64_t region_bytes)
{
    const bool has_size = shape->size.value > 0 && !shape->size.is_percent;
    const uint64_t size = has_size ? frd_min(shape->size.value, region_bytes) : region_bytes;
    return shape->io_size.value > 0 ? frd_amount_bytes(shape->io_size, size) : size;
}

static uint64_t reads_left(const struct frd_job_walk *walk)
{
    const struct frd_job_shape *const shape = walk->shape;
    if (walk->budget.done >= walk->budget.wanted)
        return 0;
    if (shape->read_limit == 0 || shape->time_based)
        return UINT64_MAX;
    return frd_saturating_product(shape->read_limit, walk->loops) - walk->reads;
}

/* Some file has not ended. Once as many are open as may be, only those will do. */
static void choose_file(struct frd_job_walk *walk, struct frd_random *random)
{
    const struct frd_job_shape *const shape = walk->shape;
    struct frd_file_walk *file;

    do {
        if (shape->service == FRD_FILES_AT_RANDOM) {
            walk->file = (uint32_t)frd_random_below(random, shape->file_count);
        } else {
            walk->file = walk->next_in_turn;
            walk->next_in_turn = walk->file + 1 < shape->file_count ? walk->file + 1 : 0;
        }
        file = &walk->files[walk->file];
    } while (file->has_ended || (!file->is_open && walk->open_count == shape->open_limit));

    walk->open_count += !file->is_open;
    file->is_open = true;
    walk->file_reads = shape->file_count == 1 || shape->service == FRD_FILES_ONE_BY_ONE
                           ? UINT64_MAX
                           : shape->service_reads;
}

static size_t generate(struct frd_pattern *pattern, struct frd_extent *accesses, size_t capacity)
{
    struct frd_job_walk *const walk = pattern->state;
    size_t count = 0;

    while (count < capacity && reads_left(walk) > 0) {
        if (walk->ended_count == walk->shape->file_count &&
            !(walk->wraps && frd_job_next_pass(pattern)))
            break;
        if (walk->file_reads == 0)
            choose_file(walk, &pattern->random);
        const size_t wanted =
            frd_min(frd_min(capacity - count, walk->file_reads), reads_left(walk));
        const size_t given =
            frd_file_walk_fill(&walk->files[walk->file], &walk->budget, accesses + count, wanted);

        for (size_t i = 0; i < given && walk->file > 0; i++)
            accesses[count + i].file = walk->file;
        count += given;
        walk->reads += given;
        walk->file_reads -= given;
        if (given < wanted) {
            walk->files[walk->file].has_ended = true;
            walk->ended_count++;
            walk->open_count--;
            walk->file_reads = 0;
        }
    }
    return count;
}

const struct frd_pattern_type frd_pattern_job = {
    .name = "job", .gives_extents = true, .generate = generate};

static void begin_pass(struct frd_pattern *pattern, uint64_t seed_change)
{
    struct frd_job_walk *const walk = pattern->state;
    const uint32_t file_count = walk->shape->file_count;

    pattern->seed ^= walk->seed_change ^ seed_change;
    pattern->random = (struct frd_random){frd_seed_for(pattern->seed, file_count + 1)};
    walk->seed_change = seed_change;
    walk->pass_began_bytes = walk->budget.done;
    walk->file_reads = walk->open_count = walk->ended_count = 0;
    for (uint32_t i = 0; i < file_count; i++)
        frd_file_walk_begin(&walk->files[i],
                            i == 0 ? pattern->seed : frd_seed_for(pattern->seed, i + 1));
}

void frd_job_rewind(struct frd_pattern *pattern)
{
    struct frd_job_walk *const walk = pattern->state;

    walk->budget = (struct frd_byte_budget){
        .wanted = walk->shape->time_based
                      ? UINT64_MAX
                      : frd_saturating_product(walk->amount_bytes, walk->loops)};
    walk->reads = walk->passes = walk->next_in_turn = 0;
    begin_pass(pattern, 0);
}

bool frd_job_next_pass(struct frd_pattern *pattern)
{
    struct frd_job_walk *const walk = pattern->state;
    const struct frd_job_shape *const shape = walk->shape;
    /* fio goes round again only for an io_size in bytes. */
    const bool lacks_io = shape->io_size.value > 0 && !shape->io_size.is_percent &&
                          walk->budget.done + shape->sizes.max_bytes <= walk->amount_bytes;

    walk->passes++;
    if (reads_left(walk) == 0 || walk->budget.done == walk->pass_began_bytes ||
        !(shape->time_based || walk->passes < walk->loops || lacks_io))
        return false;
    begin_pass(pattern, shape->repeats_order ? 0 : frd_seed_for(pattern->seed, walk->passes));
    return true;
}
