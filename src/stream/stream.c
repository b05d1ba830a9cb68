#include "stream/stream.h"

#include <stdlib.h>
#include <string.h>

#include "backend/async.h"

enum {
    PATTERN_BATCH = 256
};

/* A constant wherever it is passed, so that the compiler drops the tests that cannot come true. */
enum shape {
    PLAIN, /* a fixed distance, one access to a read, delivered in order */
    GENERAL,
};

/* One more than the depth, for the read that the consumer is working on. */
static uint64_t request_count(uint32_t depth)
{
    return (uint64_t)depth + 1;
}

uint64_t frd_stream_bytes(uint32_t depth, uint32_t max_combine)
{
    return sizeof(struct frd_stream) +
           request_count(depth) * (sizeof(struct frd_request) + max_combine * sizeof(uint32_t));
}

bool frd_stream_open(struct frd_stream *stream, const struct frd_stream_config *config)
{
    struct frd_io *const io = &stream->io;
    const uint64_t count = request_count(io->config->depth);

    stream->accesses =
        frd_allocate(PATTERN_BATCH + config->max_combine, sizeof stream->accesses[0], &io->error);
    stream->requests = frd_allocate(count, sizeof stream->requests[0], &io->error);
    stream->lengths = frd_allocate(count * config->max_combine, sizeof(uint32_t), &io->error);
    if (stream->accesses == NULL || stream->requests == NULL || stream->lengths == NULL)
        return false;

    for (uint64_t i = count; i-- > 0;) {
        stream->requests[i].lengths = &stream->lengths[i * config->max_combine];
        stream->requests[i].next = stream->free_requests;
        stream->free_requests = &stream->requests[i];
    }
    stream->next = stream->end = stream->accesses;
    stream->newest_link = &stream->oldest;
    stream->batch = config->batch;
    io->keeps_finished = config->order == FRD_ORDER_COMPLETION && stream->policy->limits.ahead &&
                         (io->backend->traits & FRD_ASYNCHRONOUS) != 0;
    return frd_io_open(io);
}

void frd_stream_close(struct frd_stream *stream)
{
    frd_io_close(&stream->io);
    free(stream->lengths);
    free(stream->requests);
    free(stream->accesses);
}

/* ---- Looking ahead ---- */

__attribute__((noinline)) static bool refill(struct frd_stream *stream)
{
    const uint32_t pending = stream->window.pending;
    struct frd_extent *const fresh = stream->accesses + pending;

    /* Filling a long window takes seconds, and nothing else looks up meanwhile. */
    if (frd_watch_stopped(stream->watch) || stream->io.error.status != FRD_OK)
        return false;

    memmove(stream->accesses, stream->next - pending, pending * sizeof *fresh);
    stream->next = fresh;
    stream->end = fresh + frd_pattern_fill(stream->pattern, fresh, PATTERN_BATCH);
    stream->ended = stream->next == stream->end;
    frd_recorder_mark(&stream->io.recorder);
    return !stream->ended;
}

FRD_HOT bool has_next(struct frd_stream *stream)
{
    return FRD_LIKELY(stream->next != stream->end) || refill(stream);
}

/* Whether the next access joins the pending ones, of which there is at least one. */
static bool next_joins(const struct frd_stream *stream)
{
    const struct frd_extent *const next = stream->next;
    const struct frd_extent *const last = next - 1;
    const struct frd_extent *const first = next - stream->window.pending;

    if (next->file != last->file)
        return false;
    if (next->offset == last->offset + last->length)
        return first->offset <= last->offset;
    return next->offset + next->length == last->offset && first->offset >= last->offset &&
           stream->policy->limits.backward;
}

static void combine(struct frd_request *request, const struct frd_extent *accesses)
{
    request->backward = accesses[1].offset < accesses[0].offset;
    if (request->backward)
        request->extent.offset = accesses[request->accesses - 1].offset;

    request->extent.length = 0;
    for (uint32_t i = 0; i < request->accesses; i++) {
        request->lengths[i] = accesses[i].length;
        request->extent.length += accesses[i].length;
    }
}

/* Makes one read of `count` accesses, and tells nobody yet. */
FRD_HOT struct frd_request *form_request(struct frd_stream *stream,
                                         const struct frd_extent *accesses, uint32_t count)
{
    struct frd_request *const request = stream->free_requests;

    stream->free_requests = request->next;
    request->extent = accesses[0];
    request->done_bytes = 0;
    request->retries = 0;
    request->accesses = count;
    if (count > 1)
        combine(request, accesses);

    request->reads_before = stream->window.reads++;
    stream->window.held += count;
    return request;
}

FRD_HOT void start(struct frd_stream *stream, struct frd_request *request, enum shape shape)
{
    struct frd_io *const io = &stream->io;

    if (shape == PLAIN || !io->keeps_finished) {
        request->next = NULL;
        *stream->newest_link = request;
        stream->newest_link = &request->next;
    }
    if ((shape == PLAIN || stream->policy->limits.ahead) && io->backend->start != NULL)
        io->backend->start(io, request);
}

static void start_pending(struct frd_stream *stream)
{
    const uint32_t count = stream->window.pending;
    stream->window.pending = 0;
    start(stream, form_request(stream, stream->next - count, count), GENERAL);
}

FRD_HOT bool may_look(const struct frd_window *window, const struct frd_limits *limits)
{
    return window->held + window->pending < limits->distance ||
           (window->pending > 0 && window->held == 0 && window->pending < limits->stretch);
}

/* The pending read could still grow. Starts it anyway if waiting would gain nothing. */
static void start_unless_worth_waiting(struct frd_stream *stream)
{
    const bool cannot_grow = stream->ended || (stream->policy->limits.peeks &&
                                               !(has_next(stream) && next_joins(stream)));
    if (cannot_grow || stream->window.held == 0)
        start_pending(stream);
}

/* The general case: gathers neighbours into reads until a limit says stop. */
__attribute__((noinline)) static void gather(struct frd_stream *stream)
{
    const struct frd_limits *const limits = &stream->policy->limits;
    struct frd_window *const window = &stream->window;

    while (window->reads < limits->reads) {
        const bool full = window->pending >= limits->combine;
        if (!full && !(may_look(window, limits) && has_next(stream))) {
            if (window->pending > 0)
                start_unless_worth_waiting(stream);
            return;
        }
        if (full || (window->pending > 0 && !next_joins(stream))) {
            start_pending(stream);
        } else {
            stream->next++;
            window->pending++;
        }
    }
}

FRD_HOT void look_ahead(struct frd_stream *stream, enum shape shape)
{
    const struct frd_limits *const limits = &stream->policy->limits;

    if (shape == GENERAL && limits->combine > 1) {
        gather(stream);
        return;
    }
    /* Without combining nothing is ever left pending, and the same rules come to this. */
    while (stream->window.held < limits->distance && has_next(stream))
        start(stream, form_request(stream, stream->next++, 1), shape);
}

/* With nothing held, takes one access whatever the distance. */
static bool demand(struct frd_stream *stream)
{
    if (has_next(stream)) {
        stream->next++;
        stream->window.pending++;
    }
    gather(stream);
    return stream->window.held > 0;
}

/* Staged reads wait for a fuller batch only while the consumer has finished ones to go on with. */
FRD_HOT void flush(struct frd_stream *stream)
{
    struct frd_io *const io = &stream->io;
    if (io->staged_reads == 0)
        return;

    const bool has_finished = io->finished.first != NULL || stream->current != NULL ||
                              (stream->oldest != NULL && stream->oldest->state == FRD_REQUEST_DONE);
    if (io->staged_reads >= stream->batch || !has_finished)
        frd_async_flush(io);
}

/* ---- Delivering ---- */

FRD_HOT struct frd_request *take_oldest(struct frd_stream *stream)
{
    struct frd_request *const request = stream->oldest;
    stream->oldest = request->next;
    if (stream->oldest == NULL)
        stream->newest_link = &stream->oldest;
    return request;
}

/* Returns the next read with its data in place, or NULL at the end or after an error. */
FRD_HOT struct frd_request *finish_read(struct frd_stream *stream, enum shape shape)
{
    struct frd_io *const io = &stream->io;
    const bool empty = stream->window.held == 0;
    struct frd_request *request;
    enum frd_waited waited;

    if (shape == PLAIN && empty && stream->policy->limits.distance == 0) {
        if (!has_next(stream))
            return NULL;
        request = form_request(stream, stream->next++, 1); /* it would leave the queue at once */
        waited = io->backend->finish(io, request);
    } else if (FRD_UNLIKELY(empty) && !demand(stream)) {
        return NULL;
    } else if (shape == GENERAL && io->keeps_finished) {
        request = frd_async_next_finished(io, &waited);
        if (FRD_UNLIKELY(request == NULL))
            return NULL;
    } else {
        request = take_oldest(stream);
        waited = io->backend->finish(io, request);
    }
    if (FRD_UNLIKELY(request->state != FRD_REQUEST_DONE || io->error.status != FRD_OK)) {
        if (request->state == FRD_REQUEST_FAILED)
            frd_request_raise(io, request);
        return NULL;
    }

    stream->window.reads--;
    if (shape == GENERAL && stream->policy->finished != NULL)
        stream->policy->finished(stream->policy, &stream->window, waited);
    return request;
}

struct block {
    const uint8_t *data;
    uint32_t length;
};

/* The next access of a combined read, which stays current until its last one is taken. */
static struct block take_part(struct frd_stream *stream, struct frd_request *request)
{
    if (stream->current == NULL)
        stream->current_accesses = stream->current_bytes = 0;

    const uint32_t length = request->lengths[stream->current_accesses++];
    const uint32_t before = stream->current_bytes;
    stream->current_bytes += length;
    stream->current = stream->current_accesses < request->accesses ? request : NULL;

    const uint32_t at = request->backward ? request->extent.length - before - length : before;
    return (struct block){request->buffer + at, length};
}

FRD_HOT bool step(struct frd_stream *stream, enum shape shape)
{
    struct frd_io *const io = &stream->io;
    struct frd_request *const request =
        shape == GENERAL && stream->current != NULL ? stream->current : finish_read(stream, shape);
    if (FRD_UNLIKELY(request == NULL))
        return false;

    const struct block block = shape == PLAIN || request->accesses == 1
                                   ? (struct block){request->buffer, request->extent.length}
                                   : take_part(stream, request);
    io->recorder.counts.bytes += block.length;
    io->recorder.counts.distance_sum += stream->window.held-- - io->staged_accesses;

    look_ahead(stream, shape);
    flush(stream);

    if (stream->consumer->take != NULL) {
        stream->consumer->take(stream->consumer, block.data, block.length);
        frd_recorder_mark(&io->recorder);
    }
    if (shape == PLAIN || stream->current == NULL) {
        frd_request_return_buffer(io, request);
        request->state = FRD_REQUEST_IDLE;
        request->next = stream->free_requests;
        stream->free_requests = request;
    }
    return true;
}

FRD_HOT bool advance(struct frd_stream *stream, uint32_t count, enum shape shape)
{
    uint32_t left = count;
    while (left > 0 && step(stream, shape))
        left--;
    stream->io.recorder.counts.accesses += count - left;
    return left == 0;
}

bool frd_stream_advance(struct frd_stream *stream, uint32_t count)
{
    const struct frd_policy *const policy = stream->policy;
    const bool plain =
        policy->limits.combine == 1 && policy->finished == NULL && !stream->io.keeps_finished;
    return plain ? advance(stream, count, PLAIN) : advance(stream, count, GENERAL);
}

void frd_stream_stop(struct frd_stream *stream)
{
    struct frd_io *const io = &stream->io;
    if (io->backend->settle != NULL)
        io->backend->settle(io);

    for (uint64_t i = 0; i < request_count(io->config->depth); i++) {
        const struct frd_request *const request = &stream->requests[i];
        const bool fetched =
            request->state >= FRD_REQUEST_HINTED && request->state != FRD_REQUEST_FAILED;
        if (fetched)
            io->recorder.counts.wasted_bytes +=
                request->extent.length - (request == stream->current ? stream->current_bytes : 0);
    }
}
