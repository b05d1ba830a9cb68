#include "lib/run/plan.h"

#include <inttypes.h>

#include "lib/base/units.h"
#include "lib/os/host.h"

enum {
    CACHED_BATCH = 16,
    DEVICE_BATCH = 2,
    BUFFER_ALIGNMENT = 64,
    PG_PIN_LIMIT = 32767,
    FRAME_LIMIT = 1 << 26,
};

/* Each purpose has a random stream of its own. Each client has one. */
enum purpose {
    FOR_BLOCK_SIZES,
    FOR_CLIENTS,
    FOR_DEVICE = FOR_CLIENTS + FRD_THREAD_LIMIT,
};

/* It has no layout, but as many blocks at most as it has reads. */
static struct frd_pattern workload_pattern(const struct frd_spec *spec)
{
    const uint64_t listed = spec->workload->count;
    const struct frd_layout layout = {.region.size_bytes = UINT64_MAX, .blocks = listed};
    struct frd_pattern pattern =
        frd_pattern_of(&frd_pattern_extents, layout,
                       spec->pattern.count > 0 ? frd_min(spec->pattern.count, listed) : listed,
                       spec->pattern.loops, 0);
    pattern.extents = spec->workload->accesses;
    return pattern;
}

struct frd_pattern frd_plan_pattern(const struct frd_plan *plan, uint32_t client)
{
    const struct frd_spec *const spec = plan->spec;
    const struct frd_pattern_type *const type = spec->chosen.pattern;
    if (spec->workload != NULL)
        return workload_pattern(spec);
    if (type == &frd_pattern_job)
        return frd_job_pattern(plan, client, frd_seed_for(spec->run.seed, FOR_CLIENTS + client));

    const struct frd_layout layout =
        frd_layout_of(frd_target_of(plan->targets, client)->region, spec->pattern.block_size,
                      frd_seed_for(spec->run.seed, FOR_BLOCK_SIZES));
    const struct frd_pattern sketch = {.parameters = spec->chosen.parameters, .layout = layout};
    const bool has_own_size = spec->target.file[0] != '\0' || spec->target.size_bytes > 0;

    uint64_t count = spec->pattern.count;
    if (type == &frd_pattern_list)
        count = frd_min(count > 0 ? count : UINT64_MAX, plan->inputs->blocks.count);
    else if (count == 0)
        count =
            type->natural_length && has_own_size ? type->natural_length(&sketch) : FRD_USUAL_COUNT;

    struct frd_pattern pattern = frd_pattern_of(type, layout, count, spec->pattern.loops,
                                                frd_seed_for(spec->run.seed, FOR_CLIENTS + client));
    pattern.parameters = spec->chosen.parameters;
    pattern.list = plan->inputs->blocks.numbers;
    if (!plan->targets->one_each && !spec->pattern.is_shared) {
        pattern.lane = client;
        pattern.lanes = spec->run.clients;
    }
    return pattern;
}

/* Over all clients, which may have files of different sizes. */
struct survey {
    uint64_t most_accesses;
    uint64_t most_region_bytes;
    uint64_t fewest_blocks;
    uint64_t all_blocks;
    bool lacks_misses;
};

static struct survey survey(struct frd_plan *plan, struct frd_warnings *warnings)
{
    const struct frd_spec *const spec = plan->spec;
    struct survey found = {.fewest_blocks = UINT64_MAX};

    for (uint32_t client = 0; client < (spec->pattern.is_shared ? 1 : spec->run.clients);
         client++) {
        const struct frd_pattern pattern = frd_plan_pattern(plan, client);
        const struct frd_layout *const layout = &pattern.layout;
        const uint64_t accesses = frd_saturating_product(pattern.length, spec->pattern.loops);
        plan->accesses += frd_min(accesses, UINT64_MAX - plan->accesses);
        found.most_accesses = frd_max(found.most_accesses, accesses);
        found.most_region_bytes = frd_max(found.most_region_bytes, layout->region.size_bytes);
        found.fewest_blocks = frd_min(found.fewest_blocks, layout->blocks);
        found.all_blocks +=
            client == 0 || plan->targets->one_each ? frd_min(layout->blocks, UINT32_MAX) : 0;
        found.lacks_misses |=
            pattern.type == &frd_pattern_rhythm && frd_rhythm_cycle(&pattern) == 0;

        if (pattern.length < spec->pattern.count && spec->workload == NULL &&
            frd_spec_has(spec, "count"))
            frd_warn(warnings, FRD_WARN_COUNT_LIMITED,
                     "the %s has only %s blocks, and %s reads each once; use a %s, or --loops",
                     pattern.list != NULL ? "list" : "region", frd_show_count(pattern.length).text,
                     pattern.type == &frd_pattern_shuffle ? "--no-repeat" : "this pattern",
                     pattern.list != NULL ? "longer one" : "larger file");
    }
    return found;
}

static bool check_list(const struct frd_block_list *list, const char *path, uint64_t blocks,
                       struct frd_error *error)
{
    return list->count == 0 || list->highest < blocks ||
           FRD_FAIL(error, FRD_INVALID,
                    "%s: block %" PRIu64 " is past the end of the region, which has blocks 0 to "
                    "%" PRIu64 "; use a larger file",
                    path, list->highest, blocks - 1);
}

static bool may_abandon(const struct frd_script *script)
{
    return script->abandons && script->reset_every + script->segment > 0;
}

/* Sizes the pool, and says how many blocks each client may hold so that none ever lacks a frame. */
static bool plan_pool(struct frd_plan *plan, struct survey found, uint32_t *share,
                      struct frd_error *error)
{
    const struct frd_spec *const spec = plan->spec;
    const uint64_t frames = spec->lookahead.pool_bytes / spec->pattern.block_size.max_bytes;
    const uint64_t kept = spec->chosen.pattern->needs_block_zero ? plan->targets->count : 0;
    const uint64_t pins = (frames - frd_min(kept, frames)) / spec->run.clients;
    const uint64_t held = (pins - (pins > 0)) / (may_abandon(&spec->pattern.script) ? 2 : 1);
    const bool has_data = !frd_backend_has(plan->backend, FRD_VIRTUAL_TIME) &&
                          (!frd_backend_has(plan->backend, FRD_NO_DATA) ||
                           spec->consumer.work_bytes > 0 || spec->consumer.checksum);
    const uint64_t page_bytes = frd_round_up(spec->pattern.block_size.max_bytes,
                                             frd_max(plan->targets->alignment, BUFFER_ALIGNMENT));
    if (held == 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "a pool of %s leaves a client no block to read ahead into; raise --pool",
                        frd_show_bytes(spec->lookahead.pool_bytes).text);
    if (plan->inputs->preload.count * plan->targets->count + kept > frames)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "%s: lists more than the pool holds; raise --pool",
                        spec->lookahead.preload);

    /* Frames beyond the blocks that exist would never be used. */
    const uint64_t needed = frd_min(frames, found.all_blocks);
    struct frd_host host;
    frd_host_describe(&host);
    if (needed > FRAME_LIMIT)
        return FRD_FAIL(error, FRD_INVALID, "pool: the limit is %s blocks; lower --pool",
                        frd_show_count(FRAME_LIMIT).text);
    if (has_data && needed * page_bytes > host.memory_bytes / 4 * 3)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "pool: the limit here is %s; lower --pool",
                        frd_show_bytes(host.memory_bytes / 4 * 3).text);

    *share = (uint32_t)frd_min(held, UINT32_MAX);
    plan->pool_config = (struct frd_pool_config){
        .frames = (uint32_t)needed,
        .page_bytes = has_data ? (uint32_t)page_bytes : 0,
        .is_shared = spec->run.clients > 1,
    };
    return true;
}

static bool bound_fixed(struct frd_plan *plan, uint64_t accesses, uint32_t share,
                        struct frd_error *error)
{
    const struct frd_spec *const spec = plan->spec;
    const uint32_t distance =
        frd_backend_has(plan->backend, FRD_LOOKS_AHEAD) ? spec->lookahead.distance : 0;
    const uint32_t combine = distance > 0 ? (uint32_t)frd_min(spec->lookahead.combine, distance)
                                          : spec->lookahead.combine;

    /* Fewer reads than the distance can be outstanding where they are sure to combine. */
    uint64_t reads = frd_min(distance, accesses);
    if (spec->chosen.pattern->is_scan && spec->pattern.loops == 1 && spec->program < FRD_STREAM)
        reads = frd_min(reads, distance / spec->lookahead.combine + 2);

    plan->setup.max_distance = distance;
    plan->setup.max_combine = combine;
    plan->setup.max_reads = (uint32_t)frd_max(frd_min(reads, spec->lookahead.concurrency), 1);
    return frd_max(distance, combine) <= share ||
           FRD_FAIL(error, FRD_IMPOSSIBLE,
                    "the pool lets each client hold %" PRIu32
                    " blocks; raise --pool, or lower the distance and --combine",
                    share);
}

/* PostgreSQL's bounds. */
static void bound_adaptive(struct frd_plan *plan, uint32_t share)
{
    const struct frd_spec *const spec = plan->spec;
    const uint64_t wanted = ((uint64_t)spec->lookahead.concurrency + 1) * spec->lookahead.combine;
    const uint64_t pins = frd_min(frd_min(wanted, PG_PIN_LIMIT - spec->lookahead.combine),
                                  frd_min(share, spec->lookahead.distance));

    plan->setup.max_distance = (uint32_t)pins;
    plan->setup.max_combine = (uint32_t)frd_min(spec->lookahead.combine, pins);
    plan->setup.max_reads = (uint32_t)frd_min(frd_max(spec->lookahead.concurrency, 1), pins);
}

/* Long batches spare system calls on cached reads, but leave a device idle while they fill. */
static uint32_t choose_batch(const struct frd_spec *spec)
{
    if (spec->io.batch != 0)
        return spec->io.batch;
    if (spec->io.order == FRD_ORDER_STREAM)
        return 1;
    return spec->io.direct || spec->target.cache == FRD_CACHE_COLD ? DEVICE_BATCH : CACHED_BATCH;
}

/* The consumer holds one, and so does each read that is in flight. */
static uint32_t count_buffers(const struct frd_plan *plan, uint32_t depth)
{
    const struct frd_backend *const backend = plan->backend;
    return 1 + (frd_backend_has(backend, FRD_ASYNCHRONOUS) ? depth : 0) +
           (backend->own_buffers != NULL ? backend->own_buffers(&plan->spec->io.options) : 0);
}

static bool check_memory(const struct frd_plan *plan, struct frd_error *error)
{
    const struct frd_backend_config *const config = &plan->backend_config;
    const uint64_t bytes = config->clients * ((uint64_t)config->buffers * config->buffer_bytes +
                                              frd_stream_bytes(&plan->stream_config));

    return bytes <= FRD_MEMORY_LIMIT_BYTES ||
           FRD_FAIL(error, FRD_INVALID,
                    "this needs %s of buffer memory, and the limit is %s; lower the distance, "
                    "--block-size, --combine or --clients",
                    frd_show_bytes(bytes).text, frd_show_bytes(FRD_MEMORY_LIMIT_BYTES).text);
}

static bool check_maps(const struct frd_plan *plan, struct frd_error *error)
{
    uint64_t bytes = 0;
    for (uint32_t client = 0; client < plan->spec->run.clients; client++) {
        const struct frd_job_walk walk = frd_job_walk(plan, client);
        bytes += frd_min(frd_job_map_bytes(&walk), FRD_TIB);
    }
    return bytes <= FRD_MEMORY_LIMIT_BYTES ||
           FRD_FAIL(error, FRD_INVALID,
                    "the map of blocks read needs %s of memory, and the limit is %s; set "
                    "norandommap, or lower size",
                    frd_show_bytes(bytes).text, frd_show_bytes(FRD_MEMORY_LIMIT_BYTES).text);
}

static void configure(struct frd_plan *plan, uint64_t region_bytes)
{
    const struct frd_spec *const spec = plan->spec;
    const struct frd_setup *const setup = &plan->setup;
    const uint32_t alignment = plan->targets->alignment;
    const bool is_pooled = plan->pool_config.frames > 0;
    const uint32_t abandoned = may_abandon(&spec->pattern.script) ? setup->max_reads : 0;
    const uint32_t depth = setup->max_reads + abandoned;
    const uint64_t read_bytes =
        is_pooled || frd_backend_has(plan->backend, FRD_VIRTUAL_TIME)
            ? 1
            : frd_min((uint64_t)spec->pattern.block_size.max_bytes * setup->max_combine,
                      region_bytes);

    plan->stream_config = (struct frd_stream_config){
        .requests = 1 +
                    (is_pooled ? (uint32_t)frd_max(setup->max_distance, setup->max_combine)
                               : setup->max_reads) +
                    abandoned,
        .max_combine = setup->max_combine,
        .batch = (uint32_t)frd_min(choose_batch(spec), setup->max_reads),
        .order = spec->io.order,
        .is_pooled = is_pooled,
        .script = spec->pattern.script,
    };
    plan->backend_config = (struct frd_backend_config){
        .options = &spec->io.options,
        .clients = spec->run.clients,
        .depth = depth,
        .buffers = is_pooled ? 1 : count_buffers(plan, depth),
        .buffer_bytes = (uint32_t)frd_round_up(read_bytes, frd_max(alignment, BUFFER_ALIGNMENT)),
        .alignment = alignment,
        .async_threshold = spec->chosen.async_threshold,

        .device = &spec->chosen.device,
        .seed = frd_seed_for(spec->run.seed, FOR_DEVICE),
    };
}

static struct frd_clock choose_clock(const struct frd_plan *plan)
{
    if (frd_backend_has(plan->backend, FRD_VIRTUAL_TIME))
        return (struct frd_clock){.kind = FRD_CLOCK_VIRTUAL};
    return plan->spec->run.clock == FRD_USE_BEST_CLOCK
               ? frd_clock_best()
               : (struct frd_clock){.kind = FRD_CLOCK_MONOTONIC};
}

bool frd_plan_make(struct frd_plan *plan, struct frd_warnings *warnings, struct frd_error *error)
{
    const struct frd_spec *const spec = plan->spec;
    const bool has_threads = spec->program == FRD_PREFETCH_THREADS && spec->lookahead.distance > 0;
    plan->backend = has_threads ? frd_threaded_backend : spec->io.backend;
    plan->policy = spec->lookahead.distance > 0 ? spec->lookahead.policy : &frd_policy_fixed;
    plan->setup = (struct frd_setup){
        .concurrency = spec->lookahead.concurrency,
        .settings = frd_policy_settings(spec),
        .asynchronous = frd_backend_has(plan->backend, FRD_ASYNCHRONOUS),
        .sequential = spec->lookahead.scan == FRD_SCAN_SEQ,
        .per_block_data = spec->lookahead.scan == FRD_SCAN_BITMAP,
        .full = spec->lookahead.full,
    };

    const struct survey found = survey(plan, warnings);
    uint32_t share = UINT32_MAX;
    if (found.lacks_misses)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "rhythm: the region has no blocks left to miss; use a larger file");
    if (!check_list(&plan->inputs->blocks, spec->pattern.blocks, found.fewest_blocks, error) ||
        !check_list(&plan->inputs->preload, spec->lookahead.preload, found.fewest_blocks, error) ||
        (spec->lookahead.pool_bytes > 0 && !plan_pool(plan, found, &share, error)))
        return false;
    if (plan->policy->hear != NULL)
        bound_adaptive(plan, share);
    else if (!bound_fixed(plan, found.most_accesses, share, error))
        return false;

    configure(plan, found.most_region_bytes);
    if (!check_memory(plan, error) ||
        (plan->backend->check_config != NULL &&
         !plan->backend->check_config(&plan->backend_config, error)) ||
        (spec->program == FRD_JOB && !check_maps(plan, error)))
        return false;
    plan->clock = choose_clock(plan);

    /* Each client may also need a descriptor for its ring. */
    const uint64_t spare = spec->workload != NULL ? frd_spare_descriptors() / spec->run.clients : 0;
    plan->open_file_limit = (uint32_t)frd_min(frd_max(spare, 2) - 1, UINT32_MAX);
    return true;
}
