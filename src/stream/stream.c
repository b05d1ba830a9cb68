#include "stream/stream.h"

#include <stdlib.h>
#include <string.h>

#include "backend/async.h"

enum {
    PATTERN_BATCH = 256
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

/* Makes one read of the pending accesses, and tells nobody yet. */
FRD_HOT struct frd_request *form_request(struct frd_stream *stream, uint32_t count)
{
    const struct frd_extent *const accesses = stream->next - count;
    struct frd_request *const request = stream->free_requests;

    stream->free_requests = request->next;
    request->extent = accesses[0];
    request->state = FRD_REQUEST_IDLE;
    request->done_bytes = 0;
    request->retries = 0;
    request->accesses = count;
    if (count > 1)
        combine(request, accesses);

    request->reads_before = stream->window.reads++;
    stream->window.held += count;
    stream->window.pending = 0;
    return request;
}

FRD_HOT void start_pending(struct frd_stream *stream, uint32_t count)
{
    struct frd_io *const io = &stream->io;
    struct frd_request *const request = form_request(stream, count);

    if (!io->keeps_finished) {
        request->next = NULL;
        *stream->newest_link = request;
        stream->newest_link = &request->next;
    }
    if (stream->policy->limits.ahead && io->backend->start != NULL)
        io->backend->start(io, request);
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
        start_pending(stream, stream->window.pending);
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
            start_pending(stream, window->pending);
        } else {
            stream->next++;
            window->pending++;
        }
    }
}

/* With `needed`, takes one access whatever the distance. */
FRD_HOT void look_ahead(struct frd_stream *stream, bool needed)
{
    const struct frd_limits *const limits = &stream->policy->limits;
    struct frd_window *const window = &stream->window;

    if (limits->combine > 1) {
        if (needed && has_next(stream)) {
            stream->next++;
            window->pending++;
        }
        gather(stream);
        return;
    }
    /* Without combining nothing is ever left pending, and the same rules come to this. */
    for (; needed || (window->held < limits->distance && window->reads < limits->reads);
         needed = false) {
        if (!has_next(stream))
            return;
        stream->next++;
        start_pending(stream, 1);
    }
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

/* Returns the next read with its data in place, or NULL at the end or after an error. */
FRD_HOT struct frd_request *finish_read(struct frd_stream *stream)
{
    struct frd_io *const io = &stream->io;
    struct frd_request *request;
    enum frd_waited waited;

    if (stream->window.held == 0) {
        look_ahead(stream, true);
        if (stream->window.held == 0)
            return NULL;
    }
    if (io->keeps_finished) {
        request = frd_async_next_finished(io, &waited);
        if (FRD_UNLIKELY(request == NULL))
            return NULL;
    } else {
        request = stream->oldest;
        stream->oldest = request->next;
        if (stream->oldest == NULL)
            stream->newest_link = &stream->oldest;
        waited = io->backend->finish(io, request);
    }
    if (FRD_UNLIKELY(request->state != FRD_REQUEST_DONE || io->error.status != FRD_OK)) {
        if (request->state == FRD_REQUEST_FAILED)
            frd_request_raise(io, request);
        return NULL;
    }

    stream->window.reads--;
    if (stream->policy->finished != NULL)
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

FRD_HOT bool step(struct frd_stream *stream)
{
    struct frd_io *const io = &stream->io;
    struct frd_request *const request = stream->current ? stream->current : finish_read(stream);
    if (FRD_UNLIKELY(request == NULL))
        return false;

    const struct block block = request->accesses == 1
                                   ? (struct block){request->buffer, request->extent.length}
                                   : take_part(stream, request);
    io->recorder.counts.accesses++;
    io->recorder.counts.bytes += block.length;
    io->recorder.counts.distance_sum += stream->window.held-- - io->staged_accesses;

    look_ahead(stream, false);
    flush(stream);

    if (stream->consumer->take != NULL) {
        stream->consumer->take(stream->consumer, block.data, block.length);
        frd_recorder_mark(&io->recorder);
    }
    if (stream->current == NULL) {
        frd_request_return_buffer(io, request);
        request->state = FRD_REQUEST_IDLE;
        request->next = stream->free_requests;
        stream->free_requests = request;
    }
    return true;
}

bool frd_stream_advance(struct frd_stream *stream, uint32_t count)
{
    for (; count > 0; count--)
        if (!step(stream))
            return false;
    return true;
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
