#include "lib/backend/async.h"

#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "lib/backend/pages.h"

/* When the kernel is short of something, or waiting itself fails, we poll for about two seconds. */
enum {
    PATIENCE = 2000
};
#define POLL_INTERVAL_NS FRD_MILLISECOND_NS

/* Nearer than this to its time, a spinning client no longer offers its CPU to other threads. */
#define LAST_YIELD_NS (5 * FRD_MICROSECOND_NS)

static void enqueue(struct frd_request_queue *queue, struct frd_request *request)
{
    request->next_io = NULL;
    if (queue->first == NULL)
        queue->first = request;
    else
        queue->last->next_io = request;
    queue->last = request;
}

static struct frd_request *dequeue(struct frd_request_queue *queue)
{
    struct frd_request *const request = queue->first;
    FRD_ASSERT(request != NULL);
    queue->first = request->next_io;
    return request;
}

static void stage(struct frd_io *io, struct frd_request *request)
{
    request->state = FRD_REQUEST_STAGED;
    enqueue(&io->staged, request);
    io->staged_reads++;
    io->staged_accesses += request->accesses;
}

void frd_async_start(struct frd_io *io, struct frd_request *request)
{
    FRD_ASSERT(request->state == FRD_REQUEST_IDLE);
    frd_request_take_buffer(io, request);
    stage(io, request);
}

void frd_async_bypass(struct frd_io *io, struct frd_request *request)
{
    FRD_ASSERT(request->state >= FRD_REQUEST_DONE);
    if (FRD_UNLIKELY(request->pooled != NULL))
        frd_pages_publish(io, request);
    if (io->keeps_finished)
        enqueue(&io->finished, request);
}

void frd_async_complete(struct frd_io *io, struct frd_request *request, int64_t result)
{
    FRD_ASSERT(request->state == FRD_REQUEST_IN_FLIGHT && io->in_flight > 0);
    io->in_flight--;
    frd_stats_reaped(&io->stats, FRD_REST_OF(request), result, request->submitted_ns,
                     request->accepted_ns);

    if (FRD_LIKELY(request->done_bytes + result >= request->extent.length)) {
        request->state = FRD_REQUEST_DONE;
    } else if (!frd_request_absorb(io, request, result)) {
        stage(io, request);
        return;
    }
    frd_async_bypass(io, request);
}

void frd_async_withdraw(struct frd_io *io, struct frd_request *request)
{
    FRD_ASSERT(request->state == FRD_REQUEST_IN_FLIGHT && io->in_flight > 0);
    io->in_flight--;
    io->stats.counts.reads--;
    io->stats.counts.read_bytes -= FRD_REST_OF(request)->length;
    stage(io, request);
}

static void note_submitted(struct frd_io *io, uint32_t count, uint64_t submitted_ns)
{
    FRD_ASSERT(count <= io->staged_reads && io->in_flight + count <= io->config->depth);
    const uint64_t accepted_ns = io->stats.mark_ns;
    io->staged_reads -= count;
    io->in_flight += count;
    io->stats.counts.max_in_flight = frd_max(io->stats.counts.max_in_flight, io->in_flight);
    for (; count > 0; count--) {
        struct frd_request *const request = dequeue(&io->staged);
        FRD_ASSERT(request->state == FRD_REQUEST_STAGED);
        request->state = FRD_REQUEST_IN_FLIGHT;
        request->submitted_ns = submitted_ns;
        request->accepted_ns = accepted_ns;
        io->staged_accesses -= request->accesses;
        frd_stats_submitted(&io->stats, FRD_REST_OF(request));
    }
}

static void reap(struct frd_io *io, bool wait)
{
    const int result = io->backend->reap(io, wait);
    if (FRD_UNLIKELY(result < 0 && result != -EINTR))
        frd_error_set(&io->error, FRD_FAILED, "%s: %s: cannot wait for reads: %s",
                      io->files[0].path, io->backend->name, strerror(-result));
}

static void refuse_submission(struct frd_io *io, int cause)
{
    const struct frd_extent extent = io->staged.first->extent;
    const char *const meaning = io->backend->explain != NULL ? io->backend->explain(cause) : NULL;
    frd_error_set(&io->error, meaning != NULL ? FRD_IMPOSSIBLE : FRD_FAILED,
                  "%s: %s: cannot submit the read at offset %" PRIu64 ": %s",
                  io->files[extent.file].path, io->backend->name, extent.offset,
                  meaning != NULL ? meaning : strerror(cause));
}

void frd_async_flush(struct frd_io *io)
{
    for (uint32_t setbacks = 0; io->staged_reads > 0 && io->error.status == FRD_OK;) {
        frd_stats_mark(&io->stats);
        const uint64_t submitted_ns = io->stats.mark_ns;
        const int result = io->backend->flush(io);
        frd_stats_lap(&io->stats, FRD_LATENCY_SUBMIT);

        if (FRD_LIKELY(result > 0)) {
            note_submitted(io, (uint32_t)result, submitted_ns);
        } else {
            const int cause = result == 0 ? EAGAIN : -result;
            if (!frd_async_is_setback(cause) || ++setbacks == PATIENCE)
                refuse_submission(io, cause);
            else if (cause != EINTR)
                frd_sleep_ns(POLL_INTERVAL_NS);
            frd_stats_mark(&io->stats);
        }
        reap(io, false);
    }
}

void frd_async_progress(struct frd_io *io, bool wait)
{
    frd_stats_mark(&io->stats);
    if (wait && frd_backend_has(io->backend, FRD_VIRTUAL_TIME)) {
        io->backend->timeline->idle(io);
        wait = false;
    }
    reap(io, wait && io->in_flight > 0);
    frd_async_flush(io);
}

static void spin_until(struct frd_io *io, uint64_t now_ns, uint64_t until_ns)
{
    const uint64_t start_ns = now_ns;
    const uint32_t in_flight = io->in_flight;

    while (now_ns < until_ns && io->in_flight == in_flight) {
        if (until_ns - now_ns > LAST_YIELD_NS)
            sched_yield();
        frd_stats_mark(&io->stats);
        if (in_flight > 0)
            reap(io, false);
        now_ns = frd_clock_now_ns(&io->stats.clock);
    }
    io->stats.counts.spin_ns += now_ns - frd_min(start_ns, now_ns);
}

void frd_async_wait_until(struct frd_io *io, uint64_t until_ns)
{
    const struct frd_timeline *const timeline = io->backend->timeline;
    const uint64_t now_ns = frd_clock_now_ns(&io->stats.clock);
    if (now_ns >= until_ns)
        return;

    const uint64_t nap_ns = timeline != NULL ? until_ns - now_ns : frd_nap_ns(until_ns - now_ns);
    if (nap_ns == 0) {
        spin_until(io, now_ns, until_ns);
    } else if (io->in_flight > 0) {
        io->wait_limit_ns = nap_ns;
        reap(io, true);
        io->wait_limit_ns = 0;
    } else if (timeline != NULL) {
        timeline->spend(io, nap_ns);
    } else {
        frd_sleep_ns(nap_ns);
    }
    frd_stats_mark(&io->stats);
    frd_async_flush(io); /* a short read is staged again */
}

/* A NULL request stands for whichever finishes first. */
static bool is_ready(const struct frd_io *io, const struct frd_request *request)
{
    if (FRD_UNLIKELY(io->error.status != FRD_OK))
        return true;
    return request != NULL ? request->state >= FRD_REQUEST_DONE : io->finished.first != NULL;
}

static enum frd_waited await(struct frd_io *io, const struct frd_request *request)
{
    /* The read may have finished since we last reaped, and that is no wait. */
    frd_async_progress(io, false);
    if (is_ready(io, request))
        return FRD_WAITED_NO;

    const uint64_t since_ns = io->stats.mark_ns;
    do {
        if (FRD_UNLIKELY(io->alarm_ns != 0)) {
            frd_async_wait_until(io, io->alarm_ns);
            io->on_alarm(io);
        } else {
            reap(io, true);
        }
        frd_async_flush(io);
    } while (!is_ready(io, request));
    frd_stats_wait(&io->stats, since_ns);
    return FRD_WAITED_YES;
}

enum frd_waited frd_async_finish(struct frd_io *io, struct frd_request *request)
{
    if (request->state == FRD_REQUEST_IDLE)
        frd_async_start(io, request);
    return is_ready(io, request) ? FRD_WAITED_NO : await(io, request);
}

struct frd_request *frd_async_next_finished(struct frd_io *io, enum frd_waited *waited)
{
    *waited = is_ready(io, NULL) ? FRD_WAITED_NO : await(io, NULL);
    return io->finished.first != NULL ? dequeue(&io->finished) : NULL;
}

void frd_async_settle(struct frd_io *io)
{
    for (uint32_t setbacks = 0; io->in_flight > 0 && setbacks < PATIENCE;) {
        const int result = io->backend->reap(io, true);
        if (result < 0 && result != -EINTR) {
            setbacks++;
            frd_sleep_ns(POLL_INTERVAL_NS);
            frd_stats_mark(&io->stats);
            io->finished.first =
                NULL; /* nobody will consume these, so they must not hold up more */
            io->backend->reap(io, false);
        }
    }
}
