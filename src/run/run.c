/* A run from start to end: check, open, prepare the cache, measure, judge. */
#include <math.h>
#include <stdlib.h>

#include "base/units.h"
#include "run/cache.h"
#include "run/crew.h"
#include "run/judge.h"
#include "run/preload.h"
#include "run/prepare.h"

static void add_client(struct frd_result *result, const struct frd_client *client,
                       bool has_checksum)
{
    const struct frd_io *const io = &client->stream.io;
    const struct frd_counts *const counts = &io->recorder.counts;
    struct frd_ring_modes *const ring = &result->engine.ring;

    result->clients[io->client] = (struct frd_client_result){
        .elapsed_ns = client->elapsed_ns,
        .accesses = counts->accesses,
        .bytes = counts->bytes,
        .checksum = has_checksum ? client->work.crc : FRD_UNKNOWN,
    };
    result->elapsed_ns = frd_max(result->elapsed_ns, client->elapsed_ns);
    result->checksum = frd_crc32_join((uint32_t)result->checksum, client->work.crc, counts->bytes);
    result->work_sum += client->work.sum;
    result->reopenings += client->descriptors.reopenings;
    frd_recorder_merge(&result->recorder, &io->recorder);
    frd_error_merge(&result->error, &io->error);

    ring->registered_buffers = ring->registered_buffers && io->ring.registered_buffers;
    ring->registered_files = ring->registered_files && io->ring.registered_files;
    if (io->ring.registration_cause != 0)
        ring->registration_cause = io->ring.registration_cause;
}

static void collect(struct frd_result *result, const struct frd_plan *plan,
                    const struct frd_client *clients)
{
    const struct frd_spec *const spec = &result->spec;
    const bool has_data = (plan->backend->traits & FRD_NO_DATA) == 0;
    const bool asynchronous = (plan->backend->traits & FRD_ASYNCHRONOUS) != 0;
    struct frd_counts *const counts = &result->recorder.counts;

    result->ran = true;
    result->engine = (struct frd_engine){
        .clock = frd_clock_name(&plan->clock),
        .batch = asynchronous ? plan->stream_config.batch : FRD_UNKNOWN,
        .ring = clients[0].stream.io.ring,
        .pin_limit = plan->policy->hear != NULL ? plan->setup.max_distance : FRD_UNKNOWN,
    };
    frd_recorder_init(&result->recorder, plan->clock, spec->timing == FRD_TIMING_ALL);
    for (uint32_t i = 0; i < spec->clients; i++)
        add_client(result, &clients[i], spec->checksum && has_data);
    for (uint32_t i = 0; i < spec->clients; i++)
        if (clients[i].interrupted)
            frd_error_set(&result->error, FRD_INTERRUPTED, "interrupted after %s accesses",
                          frd_show_count(counts->accesses).text);

    /* Demand reads are held for a moment, but never started. */
    if (plan->setup.max_distance == 0)
        counts->distance_sum = counts->max_distance = 0;
    counts->max_outstanding = frd_max(counts->max_outstanding, counts->reads > 0);
    if (plan->pool == NULL)
        counts->hits = FRD_UNKNOWN;
    if (!asynchronous && has_data)
        counts->waits = FRD_UNKNOWN;
    if (!spec->checksum || !has_data)
        result->checksum = FRD_UNKNOWN;
    if (spec->work_bytes == 0 || !has_data)
        result->work_sum = FRD_UNKNOWN;

    if (plan->backend->timeline != NULL)
        result->usage =
            (struct frd_usage){FRD_UNKNOWN, FRD_UNKNOWN, FRD_UNKNOWN, FRD_UNKNOWN, FRD_UNKNOWN};
    for (uint32_t i = 0; i < plan->targets->count; i++) {
        const enum frd_store store = plan->targets->each[i].facts.store;
        if (store == FRD_STORE_REMOTE || store == FRD_STORE_OWN_CACHE)
            result->usage.device_bytes = FRD_UNKNOWN;
    }
}

static void run_crew(struct frd_result *result, struct frd_plan *plan,
                     const struct frd_watch *watch)
{
    /* Clients open first, so that a backend that cannot run is refused before any eviction. */
    struct frd_crew *const crew = frd_crew_open(plan, watch, &result->error);
    if (crew == NULL)
        return;

    if (frd_preload(plan, watch, &result->error) && (plan->backend->traits & FRD_NO_DATA) == 0 &&
        frd_prepare_cache(result, plan->targets, watch))
        frd_measure_cache(result, plan->targets);

    if (result->error.status == FRD_OK &&
        frd_watch_step(watch, "setting up", NAN, &result->error)) {
        const struct frd_usage before = frd_usage_now();
        frd_crew_run(crew);
        result->usage = frd_usage_since(&before);
        collect(result, plan, frd_crew_clients(crew));
        frd_judge(result, plan);
    }
    frd_crew_close(crew);
    frd_preload_release(plan);
}

static void describe_targets(struct frd_result *result, const struct frd_targets *targets)
{
    uint32_t most_read = 0;
    result->region_bytes = 0;
    for (uint32_t i = 0; i < targets->count; i++) {
        result->region_bytes +=
            frd_min(targets->each[i].region.size_bytes, INT64_MAX - result->region_bytes);
        most_read = targets->each[i].share > targets->each[most_read].share ? i : most_read;
    }
    if (result->spec.backend->timeline != NULL)
        return;
    const struct frd_target *const target = frd_targets_visit(targets, most_read, &result->error);
    if (target != NULL)
        frd_disk_describe(&result->disk, &target->file);
    frd_targets_leave(targets, most_read);
}

static void run_on(struct frd_result *result, const struct frd_inputs *inputs,
                   const struct frd_targets *targets, const struct frd_watch *watch)
{
    struct frd_error *const error = &result->error;
    describe_targets(result, targets);

    struct frd_plan plan = {.spec = &result->spec, .inputs = inputs, .targets = targets};
    if (!frd_plan_make(&plan, &result->warnings, error) ||
        !frd_cache_check(targets, &result->spec, error) ||
        !frd_schedule_open(&plan.schedule, &plan, error))
        return;

    struct frd_pool pool;
    plan.pool = plan.pool_config.frames > 0 ? &pool : NULL;
    if (plan.pool == NULL || frd_pool_open(&pool, plan.pool_config, error))
        run_crew(result, &plan, watch);
    if (plan.pool != NULL)
        result->pins_left = frd_pool_close(&pool);
    frd_schedule_close(plan.schedule, &result->spec, error);
}

static bool read_inputs(struct frd_inputs *inputs, const struct frd_spec *spec,
                        struct frd_error *error)
{
    if (!frd_block_list_read(&inputs->blocks, spec->blocks, error) ||
        !frd_block_list_read(&inputs->preload, spec->preload, error))
        return false;
    return spec->blocks[0] == '\0' || inputs->blocks.count > 0 ||
           FRD_FAIL(error, FRD_INVALID, "%s: lists no blocks; write their numbers in it",
                    spec->blocks);
}

/* A simulated region has room for every listed block, and for a pattern not to come round. */
static uint64_t least_blocks(const struct frd_spec *spec, const struct frd_inputs *inputs)
{
    const uint64_t listed = frd_max(inputs->blocks.highest, inputs->preload.highest) + 1;
    const uint64_t lanes = spec->chosen.pattern == &frd_pattern_rhythm ? spec->clients : 1;
    const uint64_t count =
        frd_saturating_product(spec->count > 0 ? spec->count : FRD_USUAL_COUNT, lanes);
    return frd_max(listed, 2 * frd_min(count, INT32_MAX) + 1);
}

struct frd_result *frd_run_watched(const struct frd_spec *spec, const struct frd_watch *watch)
{
    struct frd_result *const result =
        calloc(1, sizeof *result + spec->clients * sizeof result->clients[0]);
    if (result == NULL)
        return NULL;
    result->spec = *spec;
    result->started = time(NULL);
    result->disk = FRD_DISK_UNKNOWN;
    result->region_bytes = result->prepare_ns = FRD_UNKNOWN;
    result->resident_before = NAN;
    frd_host_describe(&result->host);

    struct frd_inputs inputs = {0};
    if (frd_spec_check(&result->spec, &result->warnings, &result->error) &&
        read_inputs(&inputs, &result->spec, &result->error)) {
        struct frd_targets targets;
        if (frd_targets_open(&targets, &result->spec, least_blocks(&result->spec, &inputs),
                             &result->error))
            run_on(result, &inputs, &targets, watch);
        frd_targets_close(&targets);
    }
    free(inputs.blocks.numbers);
    free(inputs.preload.numbers);
    return result;
}

struct frd_result *frd_run(const struct frd_spec *spec)
{
    return frd_run_watched(spec, &(struct frd_watch){0});
}

static double mean(uint64_t sum, uint64_t count)
{
    return count > 0 ? (double)sum / (double)count : (double)NAN;
}

struct frd_figures frd_result_figures(const struct frd_result *result)
{
    const struct frd_recorder *const recorder = &result->recorder;
    const struct frd_counts *const counts = &recorder->counts;
    const bool knows_stalls = recorder->timed && counts->waits != FRD_UNKNOWN;

    return (struct frd_figures){
        .misses = counts->hits == FRD_UNKNOWN ? FRD_UNKNOWN : counts->accesses - counts->hits,
        .stall_ns = knows_stalls ? recorder->latency[FRD_OP_STALL].sum_ns : FRD_UNKNOWN,
        .mean_distance = mean(counts->distance_sum, counts->accesses),
        .mean_in_flight = mean(counts->outstanding_sum, counts->accesses),
        .mean_read_bytes = mean(counts->read_bytes, counts->reads),
    };
}

enum frd_status frd_result_status(const struct frd_result *result)
{
    return result->error.status;
}

const char *frd_result_error(const struct frd_result *result)
{
    return result->error.status != FRD_OK ? result->error.message : NULL;
}

void frd_result_free(struct frd_result *result)
{
    free(result);
}
