#include "lib/client/client.h"

#include <stdlib.h>

#include "lib/load/load.h"

/*
 * A client looks at the time and the stop flags between slices of accesses. Slices grow while they
 * are quick, so that looking costs nothing on cached reads and still comes promptly on slow ones.
 */
enum {
    SLICE_LIMIT = 128
};
#define QUICK_SLICE_NS (200 * FRD_MICROSECOND_NS)
#define PROGRESS_INTERVAL_NS (200 * FRD_MILLISECOND_NS)

/* Descriptors of its own, because readahead state and advice live in the open file. */
static bool open_files(struct frd_client *client, const struct frd_plan *plan, uint32_t number)
{
    const struct frd_spec *const spec = plan->spec;
    const struct frd_target *const targets = frd_target_of(&plan->targets, number);
    const uint32_t count = frd_targets_in_set(&plan->targets);
    const bool opens_none = frd_backend_has(plan->backend, FRD_NO_FILE);
    struct frd_io *const io = &client->stream.io;
    struct frd_file *const files = frd_allocate(count, sizeof *files, &io->error);
    if (files == NULL)
        return false;

    for (uint32_t i = 0; i < count; i++)
        files[i] =
            (struct frd_file){opens_none ? "the simulated device" : targets[i].path, .fd = -1};
    client->fd_cache = (struct frd_fd_cache){
        .files = files,
        .count = count,
        .limit = plan->open_file_limit,
        .direct = spec->io.direct,
        .uncached = spec->io.options.uncached && !spec->io.direct &&
                    frd_backend_reads(plan->backend, "uncached"),
        .maps = frd_backend_has(plan->backend, FRD_MAPS_FILES),
        .advice = spec->target.advice,
    };
    io->files = files;
    io->file_count = count;
    const bool has_files = !opens_none && !targets->is_virtual;
    io->fd_cache = has_files && count > plan->open_file_limit ? &client->fd_cache : NULL;
    const bool ok = !has_files || frd_fd_cache_open(&client->fd_cache, &io->error);
    io->mappings = client->fd_cache.mappings;
    return ok;
}

bool frd_client_open(struct frd_run_shared *shared, uint32_t number)
{
    const struct frd_plan *const plan = shared->plan;
    const struct frd_spec *const spec = plan->spec;
    const struct frd_workload_type *const workload = plan->workload.type;
    struct frd_client *const client = &shared->clients[number];
    struct frd_io *const io = &client->stream.io;

    client->pattern = frd_plan_pattern(plan, number);
    client->pattern.halts = plan->renewal != NULL;
    frd_work_init(&client->work, plan, &client->pattern, shared->watch, io);
    client->stream.pattern = spec->pattern.is_shared ? &shared->pattern : &client->pattern;
    client->stream.watch = shared->watch;
    client->stream.consumer = &client->work.consumer;

    frd_plan_equip(plan, &client->stream);
    io->client = number;
    io->pool = plan->pool;
    io->first_pool_file = number * plan->targets.for_each;
    frd_event_writer_init(&client->event_writer, plan, &client->stream);
    io->stats.sink = plan->sink != NULL ? &client->event_writer.notes : NULL;
    frd_sampler_init(&client->sampler, plan, &io->stats);
    /* A job's sections may share the run's seed, but their patterns' seeds differ. */
    client->stream.arrivals.random.state =
        frd_seed_for(frd_plan_client_seed(plan, number), client->pattern.seed);

    const bool ok = (workload->open_client == NULL || workload->open_client(plan, client)) &&
                    (io->files != NULL || open_files(client, plan, number)) &&
                    frd_stream_open(&client->stream, &plan->stream_config);
    client->times_origin = frd_thread_times_now();
    return ok;
}

void frd_client_close(struct frd_run_shared *shared, uint32_t number)
{
    frd_stream_close(&shared->clients[number].stream);
    frd_fd_cache_close(&shared->clients[number].fd_cache);
    free(shared->clients[number].fd_cache.files);
    free(shared->clients[number].pattern.state);
}

static void show_progress(const struct frd_run_shared *shared, uint64_t now_ns)
{
    const struct frd_spec *const spec = shared->plan->spec;
    uint64_t accesses = 0;
    for (uint32_t i = 0; i < spec->run.clients; i++)
        accesses += atomic_load_explicit(&shared->clients[i].progress, memory_order_relaxed);

    const double by_count = (double)accesses / (double)shared->plan->accesses;
    const double by_time = spec->run.time_ns == 0
                               ? 0
                               : (double)now_ns / (double)(spec->run.ramp_ns + spec->run.time_ns);
    shared->watch->progress("reading", by_count > by_time ? by_count : by_time);
}

static uint64_t elapsed_ns(const struct frd_run_shared *shared, const struct frd_client *client)
{
    const struct frd_clock *const clock = &client->stream.io.stats.clock;
    if (clock->kind == FRD_CLOCK_VIRTUAL)
        return clock->virtual_ns;
    return frd_max(frd_monotonic_ns(), shared->start_ns) - shared->start_ns;
}

static bool must_stop(const struct frd_run_shared *shared)
{
    return frd_watch_stopped(shared->watch) ||
           atomic_load_explicit(shared->is_over, memory_order_relaxed);
}

/* For a run that starts after those beside it. False if it is stopped first. */
static bool await_start(const struct frd_run_shared *shared)
{
    for (uint64_t now_ns; (now_ns = frd_monotonic_ns()) < shared->start_ns;) {
        if (must_stop(shared))
            return false;
        frd_sleep_ns(frd_min(shared->start_ns - now_ns, FRD_LONGEST_NAP_NS));
    }
    return true;
}

static bool begin_first_pass(const struct frd_plan *plan, struct frd_client *client)
{
    const struct frd_workload_type *const workload = plan->workload.type;
    return workload->begin_pass == NULL || workload->begin_pass(plan, client, true);
}

/* Passes are separate scans, with the stream empty in between. */
static bool begin_next_pass(struct frd_run_shared *shared, struct frd_client *client)
{
    const struct frd_workload_type *const workload = shared->plan->workload.type;
    if (client->stream.io.error.status != FRD_OK || frd_watch_stopped(shared->watch))
        return false;

    const bool has_pass =
        client->stream.pattern->is_halted
            ? frd_renewal_await(shared, client)
            : workload->begin_pass != NULL && workload->begin_pass(shared->plan, client, false);
    if (has_pass)
        frd_stream_restart(&client->stream);
    return has_pass;
}

/* The time that counts begins. */
static void begin_counting(const struct frd_spec *spec, struct frd_client *client)
{
    struct frd_arrivals *const arrivals = &client->stream.arrivals;
    const uint64_t start_ns = arrivals->origin_ns + client->ramp_end_ns;

    arrivals->horizon_ns = spec->run.time_ns != 0 ? start_ns + spec->run.time_ns : UINT64_MAX;
    frd_sampler_begin(&client->sampler, &client->stream, start_ns);
}

static void begin(const struct frd_spec *spec, struct frd_client *client, uint64_t origin_ns)
{
    client->event_writer.origin_ns = client->work.began_ns = client->work.loop_began_ns = origin_ns;
    client->stream.arrivals.origin_ns = origin_ns;
    if (spec->run.ramp_ns > 0)
        client->stream.arrivals.horizon_ns = origin_ns + spec->run.ramp_ns;
    else
        begin_counting(spec, client);
}

static void sample(struct frd_client *client)
{
    if (client->sampler.has_begun)
        frd_sampler_sample(&client->sampler, &client->stream,
                           frd_clock_now_ns(&client->stream.io.stats.clock));
}

/* Forgets all that was measured so far. Reads in flight carry on. */
static void end_ramp(const struct frd_run_shared *shared, struct frd_client *client)
{
    struct frd_io *const io = &client->stream.io;

    client->work.sum = client->work.crc = 0;
    client->meeting_ns = 0;
    if (io->client == 0) {
        client->disk_origin = frd_disk_counts_now(shared->plan->disk);
        client->usage_origin = frd_usage_now();
    }
    client->times_origin = frd_thread_times_now();
    /* After the system calls, where a client may lose its CPU while its reads grow older. */
    frd_stream_count_anew(&client->stream);
    client->ramp_end_ns = elapsed_ns(shared, client);
    begin_counting(shared->plan->spec, client);
}

static bool is_time_up(const struct frd_run_shared *shared, struct frd_client *client,
                       uint64_t now_ns)
{
    const struct frd_spec *const spec = shared->plan->spec;
    if (spec->run.ramp_ns > client->ramp_end_ns) {
        if (now_ns >= spec->run.ramp_ns && elapsed_ns(shared, client) >= spec->run.ramp_ns)
            end_ramp(shared, client);
        return false;
    }
    /* The calibrated clock may be a shade fast, and the result is by the other one. */
    const uint64_t end_ns = client->ramp_end_ns + spec->run.time_ns;
    return spec->run.time_ns != 0 && now_ns >= end_ns && elapsed_ns(shared, client) >= end_ns;
}

static void read_until_done(struct frd_run_shared *shared, struct frd_client *client, bool reports)
{
    struct frd_stats *const stats = &client->stream.io.stats;
    const struct frd_output *const schedule = shared->plan->schedule;
    const struct frd_spec *const spec = shared->plan->spec;
    const bool is_simulated = frd_backend_has(shared->plan->backend, FRD_VIRTUAL_TIME);
    /* Looking costs no virtual time, so a simulated run can stop at the very access. */
    const bool stops_exactly = is_simulated && spec->run.time_ns + spec->run.ramp_ns != 0;
    const uint32_t slice_limit = stops_exactly || spec->run.interval_ns != 0 ? 1 : SLICE_LIMIT;
    uint64_t before_ns = 0;
    uint64_t report_ns = reports ? PROGRESS_INTERVAL_NS : UINT64_MAX;

    begin(spec, client, frd_clock_now_ns(&stats->clock) - elapsed_ns(shared, client));
    if (!begin_first_pass(shared->plan, client))
        return;
    frd_stream_begin(&client->stream);
    frd_stats_mark(stats);
    for (uint32_t slice = 1;;) {
        const bool has_more = frd_stream_advance(&client->stream, slice);
        sample(client);
        if (!has_more && !begin_next_pass(shared, client))
            return;
        if (must_stop(shared) || (schedule != NULL && schedule->cause != 0))
            return;

        const uint64_t now_ns = frd_clock_now_ns(&stats->clock) - client->work.began_ns;
        if (is_time_up(shared, client, now_ns))
            return;
        slice = now_ns - before_ns < QUICK_SLICE_NS
                    ? (uint32_t)frd_min(2 * (uint64_t)slice, slice_limit)
                    : 1;
        before_ns = now_ns;

        atomic_store_explicit(&client->progress, stats->counts.accesses, memory_order_relaxed);
        const uint64_t real_ns =
            is_simulated && reports ? frd_monotonic_ns() - shared->start_ns : now_ns;
        if (real_ns >= report_ns) {
            show_progress(shared, now_ns);
            report_ns = real_ns + PROGRESS_INTERVAL_NS;
        }
        frd_stats_mark(stats);
    }
}

/* A thread that is neither on a CPU nor waiting for one is asleep: for data, or to keep a pace. */
static void divide_time(const struct frd_spec *spec, struct frd_client *client)
{
    struct frd_counts *const counts = &client->stream.io.stats.counts;
    const struct frd_thread_times times = frd_thread_times_since(client->times_origin);
    const uint64_t awake_ns = frd_known_sum(times.cpu_ns + client->meeting_ns, times.cpu_wait_ns);
    const bool keeps_pace =
        frd_spec_has_arrivals(spec) || spec->consumer.think_ns > 0 || client->work.due_ns != NULL;

    counts->cpu_ns = times.cpu_ns;
    counts->cpu_wait_ns = times.cpu_wait_ns;
    counts->sleeps = times.sleeps;
    /* Without a sleep, the rest of the time was a hypervisor's. */
    counts->asleep_ns = keeps_pace          ? FRD_UNKNOWN
                        : times.sleeps == 0 ? 0
                                            : frd_known_growth(awake_ns, client->elapsed_ns);
}

void frd_client_run(struct frd_run_shared *shared, uint32_t number)
{
    struct frd_client *const client = &shared->clients[number];
    const struct frd_timeline *const timeline = shared->plan->backend->timeline;

    if (timeline != NULL)
        timeline->enter(&client->stream.io);
    if (await_start(shared))
        read_until_done(shared, client,
                        number == 0 && shared->has_caller && shared->watch->progress != NULL);
    client->elapsed_ns = elapsed_ns(shared, client) - client->ramp_end_ns;
    if (shared->plan->load != NULL)
        frd_load_leave(shared->plan->load);
    divide_time(shared->plan->spec, client);
    /* Even if every access was delivered, a signal has cut the consumer's work short. */
    client->interrupted = frd_watch_stopped(shared->watch);
    if (client->stream.io.error.status != FRD_OK || shared->plan->spec->run.stops_others)
        *shared->is_over = true;
    if (shared->plan->workload.type->end_client != NULL)
        shared->plan->workload.type->end_client(shared->plan, client);
    frd_stream_stop(&client->stream);
    frd_sampler_end(&client->sampler);
    frd_renewal_leave(shared);
    if (timeline != NULL)
        timeline->leave(&client->stream.io);
}
