/*
 * Prefetch threads: they hint, or read and throw away, what the reader will pread later.
 *
 * Reads are numbered as they start. The reader raises `queued` as it starts one and `passed` as it
 * reaches one. A thread claims the lowest number that is neither claimed nor passed. The lock is
 * only for going to sleep.
 */
#include <inttypes.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "lib/backend/hint.h"

/* A thread may load a slot that is being reused. It then finds the number passed, and drops it. */
struct slot {
    _Atomic uint64_t offset;
    _Atomic uint32_t length;
    _Atomic uint32_t file;
    uint32_t accesses; /* only the reader looks at this */
};

struct helper {
    alignas(FRD_CACHE_LINE_BYTES) struct team *team;
    pthread_t thread;
    uint8_t *buffer;          /* NULL if it hints */
    int cause;                /* of its failure, or 0 */
    struct frd_extent extent; /* the last one that it claimed */
    struct frd_stats stats;
};

struct team {
    struct frd_io *io; /* the threads read only what stays the same */
    struct slot *slots;
    uint64_t mask;
    _Atomic uint64_t queued;
    _Atomic uint64_t passed;
    _Atomic uint64_t claimed;
    _Atomic uint32_t sleepers;
    atomic_bool closing;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    uint32_t running;
    struct helper helpers[];
};

static bool has_work(const struct team *team)
{
    return frd_max(team->claimed, team->passed) < team->queued;
}

static void sleep_until_work(struct team *team)
{
    pthread_mutex_lock(&team->lock);
    team->sleepers++;
    while (!has_work(team) && !team->closing)
        pthread_cond_wait(&team->wake, &team->lock);
    team->sleepers--;
    pthread_mutex_unlock(&team->lock);
}

static bool claim(struct team *team, struct frd_extent *extent)
{
    while (!team->closing) {
        uint64_t claimed = team->claimed;
        const uint64_t number = frd_max(claimed, team->passed);
        if (number >= team->queued) {
            sleep_until_work(team);
            continue;
        }
        const struct slot *const slot = &team->slots[number & team->mask];
        *extent = (struct frd_extent){slot->offset, slot->length, slot->file};
        if (atomic_compare_exchange_weak(&team->claimed, &claimed, number + 1) &&
            number >= team->passed)
            return true;
    }
    return false;
}

static int read_and_discard(struct helper *helper, const struct frd_file *file,
                            struct frd_extent extent)
{
    const int64_t result = frd_file_pread(file, helper->buffer, extent.length, extent.offset);
    frd_stats_read(&helper->stats, &extent, result);
    helper->stats.counts.helper_reads++;
    helper->stats.counts.short_reads += result >= 0 && result < extent.length;
    /* Whatever is left unread, the reader fetches. */
    return result >= 0 || result == -EINTR || result == -EAGAIN ? 0 : (int)-result;
}

static void *help(void *argument)
{
    struct helper *const helper = argument;

    while (claim(helper->team, &helper->extent)) {
        const struct frd_extent extent = helper->extent;
        const struct frd_file *const file = &helper->team->io->files[extent.file];
        frd_stats_mark(&helper->stats);
        helper->cause = helper->buffer != NULL ? read_and_discard(helper, file, extent)
                                               : frd_hint_extent(helper->team->io, extent,
                                                                 frd_hint_plainly, &helper->stats);
        if (helper->cause != 0)
            helper->team->closing = true;
    }
    return NULL;
}

static uint64_t own_threads(const struct frd_backend_config *config)
{
    return (uint64_t)config->clients * config->options->threads;
}

static uint32_t own_buffers(const struct frd_backend_options *options)
{
    return options->hint ? 0 : options->threads;
}

static bool open_team(struct frd_io *io)
{
    const struct frd_backend_config *const config = io->config;
    const uint32_t count = config->options->threads;
    struct team *const team = io->state =
        frd_allocate(1, sizeof *team + count * sizeof team->helpers[0], &io->error);
    if (team == NULL)
        return false;
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->wake, NULL);
    team->io = io;
    team->mask = frd_power_of_two_from(config->depth) - 1;
    team->slots = frd_allocate(team->mask + 1, sizeof team->slots[0], &io->error);
    if (team->slots == NULL)
        return false;

    for (; team->running < count; team->running++) {
        struct helper *const helper = &team->helpers[team->running];
        helper->team = team;
        helper->buffer = config->options->hint ? NULL : *--io->free_top;
        frd_stats_init(&helper->stats, io->stats.clock, io->stats.timed);
        helper->stats.sink = io->stats.sink;
        helper->stats.is_helper = true;

        const uint64_t turn = config->clients + (uint64_t)io->client * count + team->running;
        const int cpu = frd_cpu_for(&config->options->cpus, turn);
        if (!frd_thread_start(&helper->thread, cpu, help, helper, &io->error))
            return false;
    }
    return true;
}

static void settle(struct frd_io *io)
{
    struct team *const team = io->state;

    pthread_mutex_lock(&team->lock);
    team->closing = true;
    pthread_cond_broadcast(&team->wake);
    pthread_mutex_unlock(&team->lock);

    for (; team->running > 0; team->running--) {
        const struct helper *const helper = &team->helpers[team->running - 1];
        pthread_join(helper->thread, NULL);
        frd_stats_merge(&io->stats, &helper->stats);
        if (helper->cause != 0)
            frd_error_set(&io->error, FRD_FAILED, "%s: prefetch at offset %" PRIu64 ": %s",
                          io->files[helper->extent.file].path, helper->extent.offset,
                          strerror(helper->cause));
    }
    for (; team->passed < team->claimed; team->passed++) {
        io->stats.counts.wasted_bytes += team->slots[team->passed & team->mask].length;
        io->stats.counts.wasted_blocks += team->slots[team->passed & team->mask].accesses;
    }
}

static void close_team(struct frd_io *io)
{
    struct team *const team = io->state;
    settle(io);
    pthread_cond_destroy(&team->wake);
    pthread_mutex_destroy(&team->lock);
    free(team->slots);
    free(team);
}

static void start(struct frd_io *io, struct frd_request *request)
{
    struct team *const team = io->state;
    struct slot *const slot = &team->slots[team->queued & team->mask];

    atomic_store_explicit(&slot->offset, request->extent.offset, memory_order_release);
    atomic_store_explicit(&slot->length, request->extent.length, memory_order_release);
    atomic_store_explicit(&slot->file, request->extent.file, memory_order_release);
    slot->accesses = request->accesses;
    team->queued++;
    if (io->config->options->hint)
        request->hints = (uint32_t)frd_divide_up(request->extent.length, io->hint_limit_bytes);

    if (team->sleepers > 0) {
        /* Taking the lock makes sure that the sleeper has got as far as waiting. */
        pthread_mutex_lock(&team->lock);
        pthread_mutex_unlock(&team->lock);
        pthread_cond_signal(&team->wake);
    }
    frd_stats_mark(&io->stats);
}

static enum frd_waited finish(struct frd_io *io, struct frd_request *request)
{
    struct team *const team = io->state;
    if (FRD_UNLIKELY(team->closing)) { /* a thread has failed */
        settle(io);
        return FRD_WAITED_UNKNOWN;
    }
    team->passed++;
    return frd_pread_finish(io, request);
}

const struct frd_backend frd_backend_threads = {
    .name = "threads",
    .traits = FRD_LOOKS_AHEAD | FRD_HAS_HELPERS,
    .options = (const char *const[]){"hint", "hint-size", NULL},
    .own_buffers = own_buffers,
    .own_threads = own_threads,
    .open = open_team,
    .close = close_team,
    .start = start,
    .finish = finish,
    .settle = settle,
};
