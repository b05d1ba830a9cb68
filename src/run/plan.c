#include "run/plan.h"

#include "base/units.h"
#include "os/host.h"

enum {
    CACHED_BATCH = 16,
    DEVICE_BATCH = 2,
    BUFFER_ALIGNMENT = 64,
};

/* Each purpose has a random stream of its own. Clients take the numbers from here up. */
enum purpose {
    FOR_BLOCK_SIZES,
    FOR_CLIENTS,
};

static const struct frd_pattern_type *pattern_type(const struct frd_spec *spec)
{
    if (spec->program == FRD_SEQUENTIAL_READ)
        return spec->direction == FRD_FORWARD ? &frd_pattern_forward : &frd_pattern_backward;
    return spec->no_repeat ? &frd_pattern_shuffle : &frd_pattern_random;
}

struct frd_pattern frd_plan_pattern(const struct frd_plan *plan, uint32_t client)
{
    const struct frd_spec *const spec = plan->spec;
    const struct frd_pattern_type *const type = pattern_type(spec);
    const struct frd_layout layout =
        frd_layout_of(frd_target_of(plan->targets, client)->region, spec->block_size,
                      frd_seed_for(spec->seed, FOR_BLOCK_SIZES));

    return frd_pattern_of(type, layout, type->is_scan ? layout.blocks : spec->count, spec->loops,
                          frd_seed_for(spec->seed, FOR_CLIENTS + client));
}

/* The greatest over all clients, which may have files of different sizes. */
struct extremes {
    uint64_t accesses;
    uint64_t region_bytes;
};

static struct extremes survey(struct frd_plan *plan, struct frd_warnings *warnings)
{
    const struct frd_spec *const spec = plan->spec;
    struct extremes most = {0};

    for (uint32_t client = 0; client < spec->clients; client++) {
        const struct frd_pattern pattern = frd_plan_pattern(plan, client);
        const uint64_t accesses = frd_saturating_product(pattern.length, spec->loops);
        plan->accesses += frd_min(accesses, UINT64_MAX - plan->accesses);
        most.accesses = frd_max(most.accesses, accesses);
        most.region_bytes = frd_max(most.region_bytes, pattern.layout.region.size_bytes);

        if (pattern.length < spec->count && frd_spec_has(spec, "count"))
            frd_warn(warnings, FRD_WARN_COUNT_LIMITED,
                     "the region has only %s blocks, and --no-repeat reads each once; use a larger "
                     "file, or --loops",
                     frd_show_count(pattern.length).text);
    }
    return most;
}

/* How many reads can be outstanding: fewer than the distance where they are sure to combine. */
static uint32_t choose_depth(const struct frd_spec *spec, uint64_t distance, uint64_t accesses)
{
    uint64_t depth = frd_min(distance, accesses);
    if (pattern_type(spec)->is_scan && spec->loops == 1)
        depth = frd_min(depth, distance / spec->combine + 2);
    return (uint32_t)frd_max(depth, 1);
}

/* Long batches spare system calls on cached reads, but leave a device idle while they fill. */
static uint32_t choose_batch(const struct frd_spec *spec)
{
    if (spec->batch != 0)
        return spec->batch;
    if (spec->order == FRD_ORDER_STREAM)
        return 1;
    return spec->direct || spec->cache == FRD_CACHE_COLD ? DEVICE_BATCH : CACHED_BATCH;
}

static uint32_t count_buffers(const struct frd_plan *plan, uint32_t depth)
{
    const struct frd_backend_options *const options = &plan->spec->backend_options;
    const uint32_t consumers = 1;

    if (plan->backend == &frd_backend_threads)
        return consumers + (options->hint ? 0 : options->threads);
    return consumers + (plan->backend->traits & FRD_ASYNCHRONOUS ? depth : 0);
}

static bool check_memory(const struct frd_plan *plan, struct frd_error *error)
{
    const struct frd_backend_config *const config = &plan->backend_config;
    const uint64_t bytes =
        config->clients * ((uint64_t)config->buffers * config->buffer_bytes +
                           frd_stream_bytes(config->depth, plan->stream_config.max_combine));

    return bytes <= FRD_MEMORY_LIMIT_BYTES ||
           FRD_FAIL(error, FRD_INVALID,
                    "this needs %s of buffer memory, and the limit is %s; lower the distance, "
                    "--block-size, --combine or --clients",
                    frd_show_bytes(bytes).text, frd_show_bytes(FRD_MEMORY_LIMIT_BYTES).text);
}

static bool check_depth(const struct frd_plan *plan, struct frd_error *error)
{
    const struct frd_backend_config *const config = &plan->backend_config;

    if (plan->backend == &frd_backend_io_uring && config->depth > FRD_RING_LIMIT)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "io_uring takes at most %d reads at once; lower the distance",
                        FRD_RING_LIMIT);

    const uint64_t limit =
        plan->backend == &frd_backend_libaio ? frd_host_aio_limit() : FRD_UNKNOWN;
    return (uint64_t)config->depth * config->clients <= limit ||
           FRD_FAIL(error, FRD_IMPOSSIBLE,
                    "libaio takes at most %s reads at once here; keep distance times clients below "
                    "fs.aio-max-nr",
                    frd_show_count(limit).text);
}

bool frd_plan_make(struct frd_plan *plan, const struct frd_spec *spec,
                   const struct frd_targets *targets, struct frd_warnings *warnings,
                   struct frd_error *error)
{
    const bool has_threads = spec->program == FRD_PREFETCH_THREADS && spec->distance > 0;
    *plan = (struct frd_plan){
        .spec = spec,
        .targets = targets,
        .backend = has_threads ? &frd_backend_threads : spec->backend,
    };

    const struct extremes most = survey(plan, warnings);
    const uint32_t distance = plan->backend->traits & FRD_LOOKS_AHEAD ? spec->distance : 0;
    const uint32_t combine =
        distance > 0 ? (uint32_t)frd_min(spec->combine, distance) : spec->combine;
    const uint32_t depth = choose_depth(spec, distance, most.accesses);
    const uint64_t read_bytes =
        frd_min((uint64_t)spec->block_size.max_bytes * combine, most.region_bytes);

    plan->policy = frd_policy_fixed(distance, combine, depth);
    plan->stream_config = (struct frd_stream_config){
        .max_combine = combine,
        .batch = (uint32_t)frd_min(choose_batch(spec), depth),
        .order = spec->order,
    };
    plan->backend_config = (struct frd_backend_config){
        .options = &spec->backend_options,
        .clients = spec->clients,
        .depth = depth,
        .buffers = count_buffers(plan, depth),
        .buffer_bytes =
            (uint32_t)frd_round_up(read_bytes, frd_max(targets->alignment, BUFFER_ALIGNMENT)),
        .alignment = targets->alignment,
    };
    if (!check_memory(plan, error) || !check_depth(plan, error))
        return false;

    plan->clock = spec->clock == FRD_USE_BEST_CLOCK
                      ? frd_clock_best()
                      : (struct frd_clock){.kind = FRD_CLOCK_MONOTONIC};
    return true;
}
