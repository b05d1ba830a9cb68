#include "lib/client/plan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/units.h"
#include "lib/config/choices.h"
#include "lib/load/load.h"
#include "lib/os/host.h"

enum {
    CACHED_BATCH = 16,
    DEVICE_BATCH = 2,
    BUFFER_ALIGNMENT = 64,
    PG_PIN_LIMIT = 32767,
    FRAME_LIMIT = 1 << 26,
};

/* The memory that a run takes besides its buffers. */
#define CLIENT_BYTES (128 * FRD_KIB) /* its thread and its histograms */
#define THREAD_BYTES (48 * FRD_KIB)  /* a helper's two stacks, and the kernel's state */
#define QUEUED_READ_BYTES FRD_KIB    /* the kernel's state */
#define SPARE_BYTES FRD_MIB

/* Over all clients, which may have files of different sizes. */
struct survey {
    uint64_t most_accesses;
    uint64_t most_region_bytes;
    uint64_t all_blocks;
    uint64_t shortest_scan; /* in adjoining blocks: 1 if any client does not scan */
};

static struct survey survey(struct frd_plan *plan)
{
    struct survey found = {.shortest_scan = UINT64_MAX};

    for (uint32_t client = 0; client < frd_plan_pattern_count(plan); client++) {
        const struct frd_pattern pattern = frd_plan_pattern(plan, client);
        const struct frd_layout *const layout = &pattern.layout;
        const uint64_t accesses = frd_saturating_product(pattern.length, plan->spec->pattern.loops);

        plan->accesses += frd_min(accesses, UINT64_MAX - plan->accesses);
        plan->keeps_block_zero = pattern.type->needs_block_zero;
        found.shortest_scan =
            frd_min(found.shortest_scan,
                    pattern.type->is_scan ? frd_min(pattern.length, pattern.pass_length) : 1);
        found.most_accesses = frd_max(found.most_accesses, accesses);
        found.most_region_bytes = frd_max(found.most_region_bytes, layout->region.size_bytes);
        if (client == 0 || plan->targets.for_each > 0)
            found.all_blocks += frd_min(layout->blocks, UINT32_MAX);
    }
    return found;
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
    const uint64_t kept = plan->keeps_block_zero ? frd_targets_sets(&plan->targets) : 0;
    const uint64_t pins = (frames - frd_min(kept, frames)) / spec->run.clients;
    const uint64_t held = (pins - (pins > 0)) / (may_abandon(&spec->pattern.script) ? 2 : 1);
    const bool has_data = !frd_backend_has(plan->backend, FRD_VIRTUAL_TIME) &&
                          (!frd_backend_has(plan->backend, FRD_NO_DATA) ||
                           spec->consumer.work_bytes > 0 || spec->consumer.checksum);
    const uint64_t page_bytes = frd_round_up(spec->pattern.block_size.max_bytes,
                                             frd_max(plan->targets.alignment, BUFFER_ALIGNMENT));
    if (held == 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "a pool of %s leaves a client no block to read ahead into; raise --pool",
                        frd_show_bytes(spec->lookahead.pool_bytes).text);
    if (plan->preload.count * frd_targets_sets(&plan->targets) + kept > frames)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "%s: lists more than the pool holds; raise --pool",
                        spec->lookahead.preload);

    /* Frames beyond the blocks that exist would never be used. */
    const uint64_t needed = frd_min(frames, found.all_blocks);
    const uint64_t most_bytes = frd_machine_bytes() / 4 * 3;
    if (needed > FRAME_LIMIT)
        return FRD_FAIL(error, FRD_INVALID, "pool: the limit is %s blocks; lower --pool",
                        frd_show_count(FRAME_LIMIT).text);
    if (has_data && needed * page_bytes > most_bytes)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "pool: the limit here is %s; lower --pool",
                        frd_show_bytes(most_bytes).text);

    *share = (uint32_t)frd_min(held, UINT32_MAX);
    plan->pool_config = (struct frd_pool_config){
        .frames = (uint32_t)needed,
        .page_bytes = has_data ? (uint32_t)page_bytes : 0,
        .is_shared = spec->run.clients > 1,
    };
    return true;
}

static bool may_part_blocks(const struct frd_spec *spec)
{
    const struct frd_script *const script = &spec->pattern.script;
    return spec->lookahead.pool_bytes > 0 || spec->pattern.is_shared ||
           script->reset_every + script->pause_every + script->segment > 0;
}

static bool bound_fixed(struct frd_plan *plan, struct survey found, uint32_t share,
                        struct frd_error *error)
{
    const struct frd_spec *const spec = plan->spec;
    const uint32_t distance =
        frd_backend_has(plan->backend, FRD_LOOKS_AHEAD) ? spec->lookahead.distance : 0;
    const uint32_t combine = distance > 0 ? (uint32_t)frd_min(spec->lookahead.combine, distance)
                                          : spec->lookahead.combine;

    /*
     * Each read has a buffer for all that it may combine, so scans get no more reads than they
     * need. Their blocks are sure to combine, except where a pass or a loop ends.
     */
    uint64_t reads = frd_min(distance, found.most_accesses);
    if (!may_part_blocks(spec))
        reads = frd_min(reads, distance / spec->lookahead.combine + 2 +
                                   2 * (distance / frd_max(found.shortest_scan, 1)));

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
    const uint32_t server_pins = plan->chosen->server.pin_limit;
    const uint64_t wanted =
        frd_min(((uint64_t)spec->lookahead.concurrency + 1) * spec->lookahead.combine,
                server_pins != 0 ? server_pins : UINT64_MAX);
    const uint64_t pins = frd_min(frd_min(wanted, PG_PIN_LIMIT - spec->lookahead.combine),
                                  frd_min(share, spec->lookahead.distance));

    plan->setup.max_distance = (uint32_t)pins;
    plan->setup.max_combine = (uint32_t)frd_min(spec->lookahead.combine, pins);
    plan->setup.max_reads = (uint32_t)frd_min(frd_max(spec->lookahead.concurrency, 1), pins);
}

/* Long batches spare system calls on cached reads, but leave a device idle while they fill. */
static uint32_t choose_batch(const struct frd_plan *plan)
{
    const struct frd_spec *const spec = plan->spec;
    if (spec->io.batch != 0)
        return spec->io.batch;
    if (frd_backend_has(plan->backend, FRD_HINTS))
        return (uint32_t)frd_min(frd_divide_up(plan->setup.max_reads, 4), CACHED_BATCH);
    if (spec->io.order == FRD_ORDER_STREAM)
        return 1;
    return spec->io.direct || frd_cache_begins_cold(spec->target.cache.state) ? DEVICE_BATCH
                                                                              : CACHED_BATCH;
}

/* The consumer holds one, and so does each read that is in flight. */
static uint32_t count_buffers(const struct frd_plan *plan, uint32_t depth)
{
    const struct frd_backend *const backend = plan->backend;
    return 1 + (frd_backend_has(backend, FRD_ASYNCHRONOUS) ? depth : 0) +
           (backend->own_buffers != NULL ? backend->own_buffers(&plan->spec->io.options) : 0);
}

/* Otherwise the kernel would kill the process, with no message and no record. */
static bool check_room(const struct frd_plan *plan, uint64_t buffer_bytes, struct frd_error *error)
{
    const struct frd_backend_config *const config = &plan->backend_config;
    const uint64_t pool_bytes = (uint64_t)plan->pool_config.frames * plan->pool_config.page_bytes;
    const uint64_t queued = frd_backend_has(plan->backend, FRD_ASYNCHRONOUS) &&
                                    !frd_backend_has(plan->backend, FRD_NO_DATA)
                                ? config->depth
                                : 0;
    const uint64_t threads =
        plan->backend->own_threads != NULL ? plan->backend->own_threads(config) : 0;
    const uint64_t bytes = buffer_bytes + pool_bytes + SPARE_BYTES + threads * THREAD_BYTES +
                           config->clients * (CLIENT_BYTES + queued * QUEUED_READ_BYTES);
    const struct frd_memory_room room = frd_memory_room();

    return bytes <= room.bytes ||
           FRD_FAIL(
               error, FRD_IMPOSSIBLE, "this needs about %s of memory for %s, and %s %s; lower %s",
               frd_show_bytes(bytes + room.total_bytes - room.bytes).text,
               pool_bytes > buffer_bytes ? "its pool"
               : threads > 0             ? "its buffers and threads"
                                         : "its buffers",
               room.is_limited ? "its cgroup's limit is" : "the machine has",
               frd_show_bytes(room.total_bytes).text,
               pool_bytes > buffer_bytes ? "--pool"
                                         : "the distance, --block-size, --combine or --clients");
}

static bool check_memory(const struct frd_plan *plan, struct frd_error *error)
{
    const struct frd_backend_config *const config = &plan->backend_config;
    const uint64_t bytes = config->clients * ((uint64_t)config->buffers * config->buffer_bytes +
                                              frd_stream_bytes(&plan->stream_config));

    if (bytes > FRD_MEMORY_LIMIT_BYTES)
        return FRD_FAIL(error, FRD_INVALID,
                        "this needs %s of buffer memory, and the limit is %s; lower the distance, "
                        "--block-size, --combine or --clients",
                        frd_show_bytes(bytes).text, frd_show_bytes(FRD_MEMORY_LIMIT_BYTES).text);
    return plan->is_embedded || check_room(plan, bytes, error);
}

static void configure(struct frd_plan *plan, uint64_t region_bytes)
{
    const struct frd_spec *const spec = plan->spec;
    const struct frd_setup *const setup = &plan->setup;
    const uint32_t alignment = plan->targets.alignment;
    const bool is_pooled = plan->pool_config.frames > 0;
    const uint32_t all_clients = spec->run.clients + plan->other_clients;
    const bool has_rate = spec->run.rate > 0;
    const uint32_t abandoned = may_abandon(&spec->pattern.script) ? setup->max_reads : 0;
    const uint32_t depth = setup->max_reads + abandoned;
    const uint64_t longest_bytes =
        (uint64_t)spec->pattern.block_size.max_bytes * setup->max_combine;
    const uint64_t read_bytes = is_pooled || frd_backend_has(plan->backend, FRD_VIRTUAL_TIME) ||
                                        frd_backend_has(plan->backend, FRD_MAPS_FILES)
                                    ? 1
                                    : frd_min(longest_bytes, region_bytes);

    plan->stream_config = (struct frd_stream_config){
        .requests = 1 +
                    (is_pooled ? (uint32_t)frd_max(setup->max_distance, setup->max_combine)
                               : setup->max_reads) +
                    abandoned,
        .max_combine = setup->max_combine,
        .batch = (uint32_t)frd_min(choose_batch(plan), setup->max_reads),
        .order = spec->io.order,
        .is_pooled = is_pooled,
        .is_pulled = plan->is_embedded,
        .skips_errors = spec->run.skips_errors,
        .script = spec->pattern.script,
        .mean_gap_ns =
            has_rate ? (double)FRD_SECOND_NS * all_clients / spec->run.rate : spec->run.pace.gap_ns,
        .has_even_gaps = spec->run.pace.is_even,
        .gap_bytes = spec->run.pace.gap_bytes,
        .pin_limit = plan->chosen->server.pin_limit,
        .in_flight_limit = setup->asynchronous ? plan->chosen->server.io_max_concurrency : 0,
    };
    plan->backend_config = (struct frd_backend_config){
        .options = &spec->io.options,
        .clients = spec->run.clients,
        .depth = depth,
        .buffers = is_pooled ? 1 : count_buffers(plan, depth),
        .buffer_bytes = (uint32_t)frd_round_up(read_bytes, frd_max(alignment, BUFFER_ALIGNMENT)),
        .read_bytes = (uint32_t)longest_bytes,
        .batch = plan->stream_config.batch,
        .hint_bytes = frd_spec_changes(spec, "hint-size")
                          ? (uint32_t)frd_round_up(spec->io.options.hint_bytes, frd_page_bytes())
                          : 0,
        .vectors = is_pooled ? setup->max_combine : 1,
        .alignment = alignment,
        .async_threshold = plan->chosen->async_threshold,
        .is_embedded = plan->is_embedded,
        .limits_waits = frd_spec_has_arrivals(spec),
        .device = &plan->chosen->device,
        .seed = frd_seed_for(spec->run.seed, FRD_SEED_FOR_DEVICE),
    };
}

static struct frd_clock choose_clock(const struct frd_plan *plan)
{
    if (frd_backend_has(plan->backend, FRD_VIRTUAL_TIME))
        return (struct frd_clock){.kind = FRD_CLOCK_VIRTUAL};
    if (plan->spec->run.clock != FRD_USE_BEST_CLOCK)
        return (struct frd_clock){.kind = FRD_CLOCK_MONOTONIC};
    return plan->is_embedded ? frd_clock_quick() : frd_clock_best();
}

/* How many of its files each client may keep open. */
static uint32_t share_descriptors(const struct frd_plan *plan)
{
    const struct frd_spec *const spec = plan->spec;
    const struct frd_backend *const backend = plan->backend;
    const uint64_t own =
        backend->own_descriptors != NULL ? backend->own_descriptors(&plan->backend_config) : 0;
    const uint64_t all_spare = frd_spare_descriptors();
    const uint64_t for_load = frd_spec_has_load(spec) ? FRD_LOAD_DESCRIPTORS : 0;
    const uint64_t spare = (all_spare - frd_min(for_load, all_spare)) / spec->run.clients;
    return (uint32_t)frd_min(frd_max(spare, own + 1) - own, UINT32_MAX);
}

bool frd_plan_make(struct frd_plan *plan, struct frd_warnings *warnings, struct frd_error *error)
{
    const struct frd_spec *const spec = plan->spec;
    const struct frd_workload_type *const workload = plan->workload.type;

    plan->backend = plan->chosen->backend;
    plan->policy = spec->lookahead.distance > 0 ? spec->lookahead.policy : &frd_policy_fixed;
    plan->setup = (struct frd_setup){
        .concurrency = spec->lookahead.concurrency,
        .settings = frd_policy_settings(plan->chosen),
        .asynchronous = frd_backend_has(plan->backend, FRD_ASYNCHRONOUS),
        .sequential = spec->lookahead.scan == FRD_SCAN_SEQ,
        .per_block_data = spec->lookahead.scan == FRD_SCAN_BITMAP,
        .full = spec->lookahead.full,
    };

    if (workload->check != NULL && !workload->check(plan, warnings, error))
        return false;

    const struct survey found = survey(plan);
    uint32_t share = UINT32_MAX;
    if (spec->lookahead.pool_bytes > 0 && !plan_pool(plan, found, &share, error))
        return false;
    if (plan->policy->hear != NULL)
        bound_adaptive(plan, share);
    else if (!bound_fixed(plan, found, share, error))
        return false;

    configure(plan, found.most_region_bytes);
    if (!check_memory(plan, error) || (plan->backend->check_config != NULL &&
                                       !plan->backend->check_config(&plan->backend_config, error)))
        return false;
    plan->clock = choose_clock(plan);

    plan->open_file_limit = plan->targets.rest_closed ? share_descriptors(plan) : UINT32_MAX;
    return true;
}

void frd_plan_equip(const struct frd_plan *plan, struct frd_stream *stream)
{
    stream->policy = (struct frd_policy){.type = plan->policy, .setup = &plan->setup};
    stream->io.backend = plan->backend;
    stream->io.config = &plan->backend_config;
    frd_stats_init(&stream->io.stats, plan->clock, plan->spec->run.timing == FRD_TIMING_ALL);
}

void frd_plan_close(struct frd_plan *plan)
{
    if (plan->workload_state != NULL)
        plan->workload.type->close(plan->workload_state);
    frd_targets_close(&plan->targets);
    free(plan->blocks.numbers);
    free(plan->preload.numbers);
}
