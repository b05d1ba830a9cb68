/*
 * The simulated backend. Each client has a thread as usual, but only one runs at a time: the one
 * with the smallest (virtual time, number). So a run depends on its seed and on nothing else.
 */
#include <stdlib.h>

#include "lib/backend/async.h"
#include "lib/sim/device.h"

/* Past this, a double no longer holds every nanosecond. It is over 100 days. */
#define TIME_LIMIT_NS (UINT64_C(1) << 53)

struct sim_client {
    uint64_t due_ns; /* when it runs next */
    bool is_idle;    /* another may wake it sooner */
    bool has_left;
    pthread_cond_t turn;
    uint32_t unreaped;
    struct frd_heap reads; /* those of them whose end is known */
};

struct simulation {
    struct frd_device device;
    pthread_mutex_t lock;
    uint32_t running;
    uint32_t count;
    struct sim_client clients[];
};

static bool open_simulation(struct frd_backend_config *config, struct frd_error *error)
{
    struct simulation *const simulation = config->shared = frd_allocate(
        1, sizeof *simulation + config->clients * sizeof simulation->clients[0], error);
    if (simulation == NULL)
        return false;
    pthread_mutex_init(&simulation->lock, NULL);

    for (; simulation->count < config->clients; simulation->count++) {
        struct sim_client *const sim_client = &simulation->clients[simulation->count];
        pthread_cond_init(&sim_client->turn, NULL);
        sim_client->reads.moments = frd_allocate(config->depth, sizeof(struct frd_moment), error);
    }
    return frd_device_open(&simulation->device, config->device, config->seed,
                           (size_t)config->clients * (config->depth + 1), error) &&
           error->status == FRD_OK;
}

static void close_simulation(void *shared)
{
    struct simulation *const simulation = shared;
    for (uint32_t i = 0; i < simulation->count; i++) {
        pthread_cond_destroy(&simulation->clients[i].turn);
        free(simulation->clients[i].reads.moments);
    }
    frd_device_close(&simulation->device);
    pthread_mutex_destroy(&simulation->lock);
    free(simulation);
}

/* ---- Time ---- */

static struct sim_client *client_of(const struct frd_io *io)
{
    return &((struct simulation *)io->config->shared)->clients[io->client];
}

static struct frd_device *device_of(const struct frd_io *io)
{
    return &((struct simulation *)io->config->shared)->device;
}

static uint64_t now_ns(const struct frd_io *io)
{
    return io->stats.clock.virtual_ns;
}

static void enter(struct frd_io *io)
{
    struct simulation *const simulation = io->config->shared;
    pthread_mutex_lock(&simulation->lock);
    while (simulation->running != io->client)
        pthread_cond_wait(&client_of(io)->turn, &simulation->lock);
    pthread_mutex_unlock(&simulation->lock);
}

/* Returns whether the turn went to another client. */
static bool pass_turn(struct frd_io *io)
{
    struct simulation *const simulation = io->config->shared;
    const struct sim_client *next = NULL;
    for (const struct sim_client *sim_client = simulation->clients;
         sim_client < simulation->clients + simulation->count; sim_client++)
        if (!sim_client->has_left && (next == NULL || sim_client->due_ns < next->due_ns))
            next = sim_client;
    if (next == NULL || next == client_of(io))
        return false;

    const uint32_t number = (uint32_t)(next - simulation->clients);
    pthread_mutex_lock(&simulation->lock);
    simulation->running = number;
    pthread_mutex_unlock(&simulation->lock);
    pthread_cond_signal(&simulation->clients[number].turn);
    return true;
}

static void leave(struct frd_io *io)
{
    client_of(io)->has_left = true;
    pass_turn(io);
}

static void sleep_until(struct frd_io *io, uint64_t time_ns)
{
    struct sim_client *const sim_client = client_of(io);
    sim_client->due_ns = frd_max(time_ns, now_ns(io));
    if (pass_turn(io))
        enter(io);
    io->stats.clock.virtual_ns = sim_client->due_ns;
    if (FRD_UNLIKELY(sim_client->due_ns > TIME_LIMIT_NS))
        frd_error_set(&io->error, FRD_FAILED,
                      "sim: virtual time has passed its limit of 100 days; read less");
}

static void spend(struct frd_io *io, uint64_t duration_ns)
{
    if (duration_ns > 0)
        sleep_until(io, now_ns(io) + duration_ns);
}

/* When one of these reads ends, or the device may choose one whose end is not yet known. */
static uint64_t next_event_ns(const struct frd_io *io, const struct frd_heap *reads)
{
    const uint64_t choice_ns = frd_device_advance(device_of(io), now_ns(io));
    return frd_min(frd_heap_earliest_ns(reads), choice_ns);
}

static void await(struct frd_io *io, const struct frd_heap *reads, uint64_t limit_ns)
{
    do
        sleep_until(io, frd_min(next_event_ns(io, reads), limit_ns));
    while (now_ns(io) < frd_min(frd_heap_earliest_ns(reads), limit_ns));
}

static void idle(struct frd_io *io)
{
    struct sim_client *const sim_client = client_of(io);
    sim_client->is_idle = true;
    sleep_until(io, next_event_ns(io, &sim_client->reads));
    sim_client->is_idle = false;
    frd_stats_mark(&io->stats);
}

static void wake_others(struct frd_io *io)
{
    struct simulation *const simulation = io->config->shared;
    for (struct sim_client *sim_client = simulation->clients;
         sim_client < simulation->clients + simulation->count; sim_client++)
        if (sim_client->is_idle)
            sim_client->due_ns = frd_min(sim_client->due_ns, now_ns(io));
}

/* ---- Reads ---- */

static void submit(struct frd_io *io, struct frd_request *request, enum frd_route route,
                   struct frd_heap *ends)
{
    struct frd_extent rest = *FRD_REST_OF(request);
    rest.file += io->first_pool_file;
    spend(io, frd_device_cost_ns(device_of(io), rest.length, route));
    frd_device_submit(device_of(io),
                      (struct frd_device_request){now_ns(io), rest, route, ends, request});
}

static enum frd_waited read_now(struct frd_io *io, struct frd_request *request)
{
    struct frd_heap end = {.moments = &(struct frd_moment){0}};
    int64_t result;
    frd_request_take_buffer(io, request);
    do {
        submit(io, request, FRD_ROUTE_OWN, &end);
        await(io, &end, UINT64_MAX);
        result = frd_heap_pop(&end).result;
        frd_stats_read(&io->stats, FRD_REST_OF(request), result);
    } while (!frd_request_absorb(io, request, result));
    return FRD_WAITED_YES;
}

static int flush(struct frd_io *io)
{
    for (struct frd_request *request = io->staged.first; request != NULL;
         request = request->next_io) {
        const bool forced = frd_request_is_forced(io, request);
        io->stats.counts.async_reads += forced;
        client_of(io)->unreaped++;
        submit(io, request, forced ? FRD_ROUTE_FORCED : FRD_ROUTE_USUAL, &client_of(io)->reads);
    }
    return (int)io->staged_reads;
}

static int reap(struct frd_io *io, bool wait)
{
    struct sim_client *const sim_client = client_of(io);
    if (wait && sim_client->unreaped > 0) {
        await(io, &sim_client->reads,
              io->wait_limit_ns != 0 ? now_ns(io) + io->wait_limit_ns : UINT64_MAX);
        frd_stats_mark(&io->stats);
    }
    while (next_event_ns(io, &sim_client->reads) <= now_ns(io)) {
        const struct frd_moment end = frd_heap_pop(&sim_client->reads);
        sim_client->unreaped--;
        frd_async_complete(io, end.owner, end.result);
    }
    return 0;
}

static const struct frd_timeline timeline = {
    .enter = enter,
    .leave = leave,
    .spend = spend,
    .idle = idle,
    .wake_others = wake_others,
};

const struct frd_backend frd_backend_sim = {
    .name = "sim",
    .traits = FRD_LOOKS_AHEAD | FRD_ASYNCHRONOUS | FRD_TAKES_DIRECT | FRD_NO_DATA |
              FRD_NO_PAGE_CACHE | FRD_NO_FILE | FRD_VIRTUAL_TIME,
    .options = (const char *const[]){"device", "async", NULL},
    .timeline = &timeline,
    .open_shared = open_simulation,
    .close_shared = close_simulation,
    .start = frd_async_start,
    .finish = frd_async_finish,
    .settle = frd_async_settle,
    .flush = flush,
    .reap = reap,
    .read_now = read_now,
};
