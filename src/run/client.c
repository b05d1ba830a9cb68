#include "run/client.h"

#include <stdlib.h>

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
    const struct frd_target *const targets = frd_target_of(plan->targets, number);
    const uint32_t count = plan->targets->one_each ? 1 : plan->targets->count;
    const bool is_simulated = plan->backend->timeline != NULL;
    struct frd_io *const io = &client->stream.io;
    struct frd_file *const files = frd_allocate(count, sizeof *files, &io->error);
    if (files == NULL)
        return false;

    for (uint32_t i = 0; i < count; i++)
        files[i] = (struct frd_file){is_simulated ? "the simulated device" : targets[i].path, -1};
    client->descriptors = (struct frd_descriptors){
        .files = files,
        .count = count,
        .limit = plan->open_file_limit,
        .direct = spec->direct,
        .advice = spec->advice,
    };
    io->files = files;
    io->file_count = count;
    io->turns = count > plan->open_file_limit && !is_simulated ? &client->descriptors : NULL;
    return is_simulated || frd_descriptors_open(&client->descriptors, &io->error);
}

bool frd_client_open(struct frd_race *race, uint32_t number)
{
    const struct frd_plan *const plan = race->plan;
    const struct frd_spec *const spec = plan->spec;
    struct frd_client *const client = &race->clients[number];
    struct frd_io *const io = &client->stream.io;

    client->pattern = frd_plan_pattern(plan, number);
    frd_work_init(&client->work, plan, race->watch, io);
    client->stream.pattern = spec->shared_pattern ? &race->pattern : &client->pattern;
    client->stream.watch = race->watch;
    client->stream.policy = (struct frd_policy){.type = plan->policy, .setup = &plan->setup};
    client->stream.consumer = &client->work.consumer;

    io->backend = plan->backend;
    io->config = &plan->backend_config;
    io->client = number;
    io->pool = plan->pool;
    io->first_pool_file = plan->targets->one_each ? number : 0;
    frd_recorder_init(&io->recorder, plan->clock, spec->timing == FRD_TIMING_ALL);
    frd_scribe_init(&client->scribe, plan, &client->stream);
    io->recorder.witness = plan->schedule != NULL ? &client->scribe.witness : NULL;
    return open_files(client, plan, number) &&
           frd_stream_open(&client->stream, &plan->stream_config);
}

void frd_client_close(struct frd_race *race, uint32_t number)
{
    frd_stream_close(&race->clients[number].stream);
    frd_descriptors_close(&race->clients[number].descriptors);
    free(race->clients[number].descriptors.files);
}

static void show_progress(const struct frd_race *race, uint64_t now_ns)
{
    const struct frd_spec *const spec = race->plan->spec;
    uint64_t accesses = 0;
    for (uint32_t i = 0; i < spec->clients; i++)
        accesses += atomic_load_explicit(&race->clients[i].progress, memory_order_relaxed);

    const double by_count = (double)accesses / (double)race->plan->accesses;
    const double by_time = spec->time_ns == 0 ? 0 : (double)now_ns / (double)spec->time_ns;
    race->watch->progress("reading", by_count > by_time ? by_count : by_time);
}

static uint64_t elapsed_ns(const struct frd_race *race, const struct frd_client *client)
{
    const struct frd_clock *const clock = &client->stream.io.recorder.clock;
    return clock->kind == FRD_CLOCK_VIRTUAL ? clock->virtual_ns
                                            : frd_monotonic_ns() - race->start_ns;
}

static void read_until_done(struct frd_race *race, struct frd_client *client, bool reports)
{
    struct frd_recorder *const recorder = &client->stream.io.recorder;
    FILE *const schedule = race->plan->schedule;
    const uint64_t time_ns = race->plan->spec->time_ns;
    const uint64_t origin_ns = frd_clock_now_ns(&recorder->clock) - elapsed_ns(race, client);
    const bool is_simulated = race->plan->backend->timeline != NULL;
    /* Looking costs no virtual time, so a simulated run can stop at the very access. */
    const uint32_t slice_limit = is_simulated && time_ns != 0 ? 1 : SLICE_LIMIT;
    uint64_t before_ns = 0;
    uint64_t report_ns = reports ? PROGRESS_INTERVAL_NS : UINT64_MAX;

    client->scribe.origin_ns = client->work.began_ns = client->work.loop_began_ns = origin_ns;
    frd_stream_begin(&client->stream);
    frd_recorder_mark(recorder);
    for (uint32_t slice = 1; frd_stream_advance(&client->stream, slice);) {
        if (frd_watch_stopped(race->watch) ||
            atomic_load_explicit(&race->failed, memory_order_relaxed) ||
            (schedule != NULL && ferror(schedule)))
            return;

        const uint64_t now_ns = frd_clock_now_ns(&recorder->clock) - origin_ns;
        /* The calibrated clock may be a shade fast, and the result is by the other one. */
        if (time_ns != 0 && now_ns >= time_ns && elapsed_ns(race, client) >= time_ns)
            return;
        slice = now_ns - before_ns < QUICK_SLICE_NS
                    ? (uint32_t)frd_min(2 * (uint64_t)slice, slice_limit)
                    : 1;
        before_ns = now_ns;

        atomic_store_explicit(&client->progress, recorder->counts.accesses, memory_order_relaxed);
        const uint64_t real_ns =
            is_simulated && reports ? frd_monotonic_ns() - race->start_ns : now_ns;
        if (real_ns >= report_ns) {
            show_progress(race, now_ns);
            report_ns = real_ns + PROGRESS_INTERVAL_NS;
        }
        frd_recorder_mark(recorder);
    }
}

void frd_client_run(struct frd_race *race, uint32_t number)
{
    struct frd_client *const client = &race->clients[number];
    const struct frd_timeline *const timeline = race->plan->backend->timeline;

    if (timeline != NULL)
        timeline->enter(&client->stream.io);
    read_until_done(race, client, number == 0 && race->watch->progress != NULL);
    client->elapsed_ns = elapsed_ns(race, client);
    /* Even if every access was delivered, a signal has cut the consumer's work short. */
    client->interrupted = frd_watch_stopped(race->watch);
    if (client->stream.io.error.status != FRD_OK)
        race->failed = true;
    frd_stream_stop(&client->stream);
    if (timeline != NULL)
        timeline->leave(&client->stream.io);
}
