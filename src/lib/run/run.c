#include "lib/run/run.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/units.h"
#include "lib/run/client_group.h"
#include "lib/run/diagnostics.h"
#include "lib/run/pool_prewarm.h"
#include "lib/run/schedule.h"
#include "lib/target/cache.h"
#include "lib/target/prepare.h"

/* All that one spec holds while it runs. */
struct run {
    struct frd_result *result;

    struct frd_plan plan;
    struct frd_pool pool;
    struct frd_output schedule;
    struct frd_schedule_sink schedule_sink;
    struct frd_client_group *group;
};

static void add_client(struct frd_result *result, const struct frd_client *client,
                       bool has_checksum)
{
    const struct frd_io *const io = &client->stream.io;
    const struct frd_counts *const counts = &io->stats.counts;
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
    result->reopenings += client->fd_cache.reopenings;
    frd_stats_merge(&result->stats, &io->stats);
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
    const bool has_data = !frd_backend_has(plan->backend, FRD_NO_DATA);
    const bool asynchronous = frd_backend_has(plan->backend, FRD_ASYNCHRONOUS);
    struct frd_counts *const counts = &result->stats.counts;

    result->ran = true;
    result->client_count = spec->run.clients;
    result->engine = (struct frd_engine){
        .clock = frd_clock_name(&plan->clock),
        .batch = asynchronous ? plan->stream_config.batch : FRD_UNKNOWN,
        .ring = clients[0].stream.io.ring,
        .pin_limit = plan->policy->hear != NULL ? plan->setup.max_distance : FRD_UNKNOWN,
    };
    frd_stats_init(&result->stats, plan->clock, spec->run.timing == FRD_TIMING_ALL);
    for (uint32_t i = 0; i < spec->run.clients; i++)
        add_client(result, &clients[i], spec->consumer.checksum && has_data);
    for (uint32_t i = 0; i < spec->run.clients; i++)
        if (clients[i].interrupted)
            frd_error_set(&result->error, FRD_INTERRUPTED, "interrupted after %s accesses",
                          frd_show_count(counts->accesses).text);

    /* Demand reads are held for a moment, but never started. */
    if (plan->setup.max_distance == 0)
        counts->distance_sum = counts->max_distance = 0;
    counts->max_in_flight = frd_max(counts->max_in_flight, counts->reads > 0);
    if (plan->pool == NULL)
        counts->hits = FRD_UNKNOWN;
    if (!asynchronous && has_data)
        counts->waits = FRD_UNKNOWN;
    if (!spec->consumer.checksum || !has_data)
        result->checksum = FRD_UNKNOWN;
    if (spec->consumer.work_bytes == 0 || !has_data)
        result->work_sum = FRD_UNKNOWN;

    if (frd_backend_has(plan->backend, FRD_VIRTUAL_TIME))
        result->usage = FRD_USAGE_UNKNOWN;
    for (uint32_t i = 0; i < plan->targets.count; i++) {
        const enum frd_store store = plan->targets.each[i].facts.store;
        if (store == FRD_STORE_REMOTE || store == FRD_STORE_OWN_CACHE)
            result->usage.device_bytes = FRD_UNKNOWN;
    }
}

static void describe_targets(struct frd_result *result, const struct frd_targets *targets)
{
    uint32_t most_read = 0;
    result->cache.region_bytes = 0;
    for (uint32_t i = 0; i < targets->count; i++) {
        result->cache.region_bytes +=
            frd_min(targets->each[i].region.size_bytes, INT64_MAX - result->cache.region_bytes);
        most_read = targets->each[i].share > targets->each[most_read].share ? i : most_read;
    }
    if (frd_backend_has(result->spec.io.backend, FRD_NO_FILE))
        return;
    const struct frd_target *const target = frd_targets_visit(targets, most_read, &result->error);
    if (target != NULL && target->file.fd >= 0)
        frd_disk_describe(&result->disk, &target->file);
    frd_targets_leave(targets, most_read);
}

static bool resolve(const struct frd_spec *asked, struct frd_result *result)
{
    const struct frd_workload workload = result->workload;
    struct frd_error *const error = &result->error;

    result->spec = *asked;
    frd_error_merge(error, &asked->error);
    return error->status == FRD_OK &&
           (workload.type->adapt == NULL ||
            workload.type->adapt(workload.source, &result->spec, &result->warnings, error)) &&
           frd_spec_resolve(&result->spec, &result->chosen, &result->warnings, error);
}

static bool plan_run(struct run *run, const struct frd_run_task *task,
                     const struct frd_watch *watch)
{
    struct frd_result *const result = run->result = task->result;
    struct frd_plan *const plan = &run->plan;

    *plan = (struct frd_plan){&result->spec, &result->chosen, .workload = result->workload,
                              .watch = watch};
    if (!resolve(task->spec, result) || !plan->workload.type->open(plan, &result->error))
        return false;
    describe_targets(result, &plan->targets);
    return frd_plan_make(plan, &result->warnings, &result->error) &&
           frd_cache_check(&plan->targets, &result->spec.target, &result->error);
}

static bool open_run(struct run *run, const struct frd_run_task *task,
                     const struct frd_watch *watch, atomic_bool *failed, bool has_caller)
{
    struct frd_plan *const plan = &run->plan;
    struct frd_error *const error = &task->result->error;
    if (!plan_run(run, task, watch) || !frd_schedule_open(&run->schedule, plan, error))
        return false;
    plan->schedule = run->schedule.stream != NULL ? &run->schedule : NULL;
    run->schedule_sink = frd_schedule_file_sink(run->schedule.stream);
    plan->sink = plan->schedule != NULL ? &run->schedule_sink : task->sink;

    plan->pool = plan->pool_config.frames > 0 ? &run->pool : NULL;
    if (plan->pool == NULL || frd_pool_open(plan->pool, plan->pool_config, error))
        run->group = frd_client_group_open(plan, watch, failed, has_caller, error);
    return run->group != NULL;
}

static void close_run(struct run *run)
{
    if (run->group != NULL) {
        frd_client_group_close(run->group);
        frd_pool_prewarm_release(&run->plan);
    }
    if (run->plan.pool != NULL)
        run->result->pins_left = frd_pool_close(run->plan.pool);
    frd_schedule_close(&run->schedule, &run->result->error);
    frd_plan_close(&run->plan);
}

static bool take_cache_step(struct run *run, bool (*step)(const struct frd_preparation *),
                            const struct frd_watch *watch)
{
    struct frd_result *const result = run->result;

    result->uses_cache = !frd_backend_has(run->plan.backend, FRD_NO_PAGE_CACHE);
    return !result->uses_cache ||
           step(&(struct frd_preparation){&run->plan.targets, result->spec.target.cache, watch,
                                          &result->cache, &result->warnings, &result->error});
}

/* Runs may share a file, so none takes a step until all have taken the one before. */
static bool prepare(struct run *runs, uint32_t count, const struct frd_watch *watch)
{
    for (struct run *run = runs; run < runs + count; run++)
        if (!frd_pool_prewarm(&run->plan, watch, &run->result->error) ||
            !take_cache_step(run, frd_prepare_cache, watch))
            return false;
    for (struct run *run = runs; run < runs + count; run++)
        if (!take_cache_step(run, frd_restore_cache, watch))
            return false;
    for (struct run *run = runs; run < runs + count; run++)
        if (!take_cache_step(run, frd_measure_cache, watch))
            return false;
    if (!frd_watch_step(watch, "setting up", NAN, &runs->result->error))
        return false;
    for (struct run *run = runs; run < runs + count; run++)
        if (!frd_schedule_begin(&run->schedule, &run->plan, &run->result->error))
            return false;
    return true;
}

/* The process's usage belongs to the measured time only if that began at once for all. */
static struct frd_usage usage_of(struct run *runs, uint32_t count, const struct frd_usage *before)
{
    const struct frd_client *const first = frd_client_group_clients(runs->group);
    const bool ramped = first->ramp_end_ns > 0;
    const struct frd_usage usage = frd_usage_since(ramped ? &first->ramp_usage : before);

    for (struct run *run = runs; run < runs + count; run++)
        for (uint32_t i = 0; i < run->plan.spec->run.clients; i++)
            if ((frd_client_group_clients(run->group)[i].ramp_end_ns > 0) != ramped ||
                (ramped && run->plan.spec->run.ramp_ns != runs->plan.spec->run.ramp_ns))
                return FRD_USAGE_UNKNOWN;
    return usage;
}

static void measure(struct run *runs, uint32_t count)
{
    uint32_t clients = 0;
    for (struct run *run = runs; run < runs + count; run++)
        clients += run->plan.spec->run.clients;

    const struct frd_usage before = frd_usage_now();
    FRD_PROBE1(start, clients);
    const uint64_t start_ns = frd_monotonic_ns();
    for (struct run *run = runs; run < runs + count; run++)
        frd_client_group_start(run->group, start_ns);
    for (struct run *run = runs; run < runs + count; run++)
        frd_client_group_finish(run->group);
    FRD_PROBE1(stop, clients);
    const struct frd_usage usage = usage_of(runs, count, &before);

    for (struct run *run = runs; run < runs + count; run++) {
        run->result->usage = usage;
        collect(run->result, &run->plan, frd_client_group_clients(run->group));
        frd_run_diagnostics(run->result, &run->plan, frd_client_group_clients(run->group));
    }
}

void frd_run_concurrent(const struct frd_run_task *tasks, uint32_t count,
                        const struct frd_watch *watch)
{
    struct run *const runs = frd_allocate(count, sizeof *runs, &tasks->result->error);
    atomic_bool failed = false;
    uint32_t opened = 0;

    /* Clients open first, so that a backend that cannot run is refused before any eviction. */
    bool ok = runs != NULL;
    for (; ok && opened < count; opened++)
        ok = open_run(&runs[opened], &tasks[opened], watch, &failed, opened == 0);
    if (ok && prepare(runs, count, watch))
        measure(runs, count);
    while (opened > 0)
        close_run(&runs[--opened]);
    free(runs);
}

bool frd_dry_run(const struct frd_run_task *task)
{
    struct run run = {0};
    const bool ok = plan_run(&run, task, &(struct frd_watch){0});
    frd_plan_close(&run.plan);
    return ok;
}

struct frd_result *frd_run_workload(const struct frd_spec *spec, struct frd_workload workload,
                                    const struct frd_watch *watch)
{
    struct frd_result *const result = frd_result_new(spec, workload, spec->run.clients);
    if (result != NULL)
        frd_run_concurrent(&(struct frd_run_task){spec, result, NULL}, 1, watch);
    return result;
}

struct frd_result *frd_run_watched(const struct frd_spec *spec, const struct frd_watch *watch)
{
    return frd_run_workload(spec, frd_generated_workload(), watch);
}

struct frd_result *frd_run(const struct frd_spec *spec)
{
    return frd_run_watched(spec, &(struct frd_watch){0});
}
