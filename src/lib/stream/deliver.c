/* The loop: from started reads to the consumer. */
#include "lib/backend/async.h"
#include "lib/backend/pages.h"
#include "lib/stream/engine.h"

FRD_HOT bool keeps_finished(const struct frd_stream *stream, enum frd_shape shape)
{
    return shape == FRD_GENERAL ? stream->io.keeps_finished : shape == FRD_UNORDERED;
}

FRD_HOT void look_ahead(struct frd_stream *stream, enum frd_shape shape)
{
    struct frd_io *const io = &stream->io;

    if (shape == FRD_GENERAL) {
        frd_stream_gather(stream);
        return;
    }
    /* With a fixed distance and nothing to combine, each access is simply started as a read. */
    while (stream->window.held < stream->policy.limits.distance && frd_stream_has_next(stream)) {
        struct frd_request *const request = frd_stream_new_request(stream, stream->next++);
        stream->window.reads++;
        stream->window.held++;
        if (!keeps_finished(stream, shape))
            frd_stream_append(stream, request);
        if (io->backend->start != NULL)
            io->backend->start(io, request);
    }
}

/* A batch that is not full is held back only while the consumer has finished reads to work on. */
FRD_HOT void flush(struct frd_stream *stream)
{
    struct frd_io *const io = &stream->io;
    if (io->staged_reads == 0)
        return;

    const bool has_finished = io->finished.first != NULL || stream->current != NULL ||
                              (stream->oldest != NULL && stream->oldest->state == FRD_REQUEST_DONE);
    if (io->staged_reads >= stream->config.batch || !has_finished)
        frd_async_flush(io);
}

/* Tells the policy that the consumer is about to block, so that it can first start more reads. */
static void warn_of_blocking(struct frd_stream *stream)
{
    struct frd_io *const io = &stream->io;
    const uint32_t distance = stream->policy.limits.distance;

    for (int look = 0; look < 2; look++) {
        if (io->keeps_finished ? io->finished.first != NULL
                               : stream->oldest->state >= FRD_REQUEST_DONE)
            return;
        if (look == 0 && frd_backend_has(io->backend, FRD_ASYNCHRONOUS))
            frd_async_progress(io, false);
    }
    frd_stream_tell(stream, FRD_EVENT_BLOCK, NULL, FRD_WAITED_NO);
    if (stream->policy.limits.distance > distance) {
        frd_stream_gather(stream);
        frd_async_flush(io);
    }
}

FRD_HOT enum frd_waited finish(struct frd_io *io, struct frd_request *request, enum frd_shape shape)
{
    if (shape == FRD_GENERAL && request->state >= FRD_REQUEST_DONE)
        return FRD_WAITED_NO;
    if (shape == FRD_GENERAL && request->pooled != NULL && request->pooled->end == 0)
        return frd_pages_fill(io, request);
    return io->backend->finish(io, request);
}

/* A copy from the cache takes less than this, and 1 ns for each 8 bytes. No sleep is so short. */
#define COPY_NS (4 * FRD_MICROSECOND_NS)

/* The run later corrects `late_hints` by how often the thread really slept. */
FRD_HOT void judge_hints(struct frd_stats *stats, const struct frd_request *request,
                         uint64_t since_ns)
{
    stats->counts.hinted_reads++;
    if (stats->mark_ns > since_ns + COPY_NS + request->extent.length / 8) {
        stats->counts.slow_reads++;
        stats->counts.late_hints += request->hints;
    }
}

/* Takes a finished read out of the window, and tells the policy. */
static void retire(struct frd_stream *stream, const struct frd_request *request,
                   enum frd_waited waited)
{
    if (request->source == FRD_SOURCE_HIT)
        return;
    const bool was_retried = request->done_bytes > 0 || request->retries > 0;
    frd_polling_finish(stream, request, waited);
    stream->window.reads--;
    stream->quiet_reads -= request->is_quiet;
    frd_stream_tell(stream, FRD_EVENT_FINISH, request,
                    request->was_read_now || was_retried ? FRD_WAITED_YES : waited);
}

/* Returns the next request with its data in place, or NULL at the end or after an error. */
FRD_HOT struct frd_request *finish_oldest(struct frd_stream *stream, enum frd_shape shape)
{
    struct frd_io *const io = &stream->io;
    struct frd_request *request;
    enum frd_waited waited;

    if (shape == FRD_DEMAND) {
        if (!frd_stream_has_next(stream))
            return NULL;
        /* A demand read is consumed at once, so it needs no place in the window. */
        request = frd_stream_new_request(stream, stream->next++);
        waited = finish(io, request, shape);
    } else {
        if (FRD_UNLIKELY(stream->window.held == 0) && !frd_stream_demand(stream))
            return NULL;
        if (shape == FRD_GENERAL && stream->policy.type->hear != NULL)
            warn_of_blocking(stream);
        if (keeps_finished(stream, shape)) {
            request = frd_async_next_finished(io, &waited);
            if (FRD_UNLIKELY(request == NULL))
                return NULL;
        } else {
            const uint64_t since_ns = io->stats.mark_ns;
            request = frd_stream_take_oldest(stream);
            waited = finish(io, request, shape);
            if (request->hints > 0)
                judge_hints(&io->stats, request, since_ns);
        }
    }
    if (FRD_UNLIKELY(request->state != FRD_REQUEST_DONE || io->error.status != FRD_OK)) {
        if (request->state == FRD_REQUEST_FAILED)
            frd_stream_fail(stream, request);
        if (request->state != FRD_REQUEST_DONE || io->error.status != FRD_OK)
            return NULL;
    }

    if (shape == FRD_GENERAL)
        retire(stream, request, waited);
    else if (shape != FRD_DEMAND)
        stream->window.reads--;
    return request;
}

struct block {
    const uint8_t *data;
    uint32_t length;
};

/* The next access of a request, which stays current until its last one is taken. */
static struct block take_part(struct frd_stream *stream, struct frd_request *request)
{
    if (stream->current == NULL)
        stream->current_accesses = stream->current_bytes = 0;

    const uint32_t access = stream->current_accesses++;
    FRD_ASSERT(request->state == FRD_REQUEST_DONE && access < request->accesses);
    const uint32_t length = request->lengths[access];
    const uint32_t before = stream->current_bytes;
    stream->current_bytes += length;
    stream->current = stream->current_accesses < request->accesses ? request : NULL;

    if (request->pooled != NULL)
        return (struct block){frd_pool_page(stream->io.pool, request->pooled->frames[access]),
                              length};
    const uint32_t at = request->backward ? request->extent.length - before - length : before;
    return (struct block){request->buffer + at, length};
}

FRD_HOT void release(struct frd_stream *stream, struct frd_request *request, enum frd_shape shape)
{
    struct frd_io *const io = &stream->io;
    const bool is_pooled = shape == FRD_GENERAL && request->pooled != NULL;

    if (is_pooled)
        frd_pages_release(io, request, stream->current_accesses - 1, stream->current_accesses);
    if (shape == FRD_GENERAL && stream->current != NULL)
        return;
    if (!is_pooled)
        frd_request_return_buffer(io, request);
    if (shape == FRD_GENERAL && io->fd_cache != NULL)
        frd_fd_cache_release(io->fd_cache, request->extent.file);
    frd_stream_free_request(stream, request);
}

FRD_HOT void consume_pin(struct frd_stream *stream)
{
    if (FRD_UNLIKELY(stream->config.pin_limit != 0))
        frd_pins_consume(&stream->pins);
}

/* Like the shape, these are constants in each copy of the loop. */
struct manner {
    bool is_paced;
    bool is_untimed;
    const uint8_t *
        *pulled; /* the data goes here, and not to the consumer. It lasts until the next step */
};

FRD_HOT bool step(struct frd_stream *stream, enum frd_shape shape, struct manner manner)
{
    struct frd_io *const io = &stream->io;
    struct frd_counts *const counts = &io->stats.counts;
    const uint64_t asked_ns = io->stats.mark_ns;
    const bool is_first = shape != FRD_GENERAL || stream->current == NULL;
    if (is_first && (shape == FRD_GENERAL || manner.pulled != NULL))
        stream->has_failed_read = false;
    struct frd_request *const request = is_first ? finish_oldest(stream, shape) : stream->current;
    if (FRD_UNLIKELY(request == NULL))
        return false;

    const struct block block = shape == FRD_GENERAL
                                   ? take_part(stream, request)
                                   : (struct block){request->buffer, request->extent.length};
    const bool is_skipped =
        shape == FRD_GENERAL && stream->has_failed_read && manner.pulled == NULL;
    counts->bytes += is_skipped ? 0 : block.length;
    if (shape == FRD_GENERAL) {
        counts->failed_blocks += is_skipped;
        counts->hits += request->source != FRD_SOURCE_READ;
        counts->outstanding_sum += frd_stream_issued_reads(stream) - io->staged_reads +
                                   (is_first && request->source == FRD_SOURCE_READ);
    }

    if (shape != FRD_DEMAND) {
        counts->distance_sum += stream->window.held-- - io->staged_accesses;
        if (manner.is_paced)
            frd_arrivals_check(stream);
        look_ahead(stream, shape);
        flush(stream);
    }
    if (shape == FRD_GENERAL) {
        frd_stream_tell(stream, FRD_EVENT_DELIVER, NULL, FRD_WAITED_NO);
        consume_pin(stream);
    }

    if (!manner.is_untimed && stream->times_accesses) {
        if (io->stats.mark_ns == asked_ns) /* no call was needed, so none has read the clock */
            frd_stats_mark(&io->stats);
        frd_stats_add_latency(&io->stats, FRD_LATENCY_ACCESS, asked_ns, io->stats.mark_ns);
    }
    if (manner.pulled != NULL) {
        *manner.pulled = block.data;
    } else if (stream->consumer->take != NULL && !is_skipped) {
        stream->consumer->take(stream->consumer, block.data, block.length);
        frd_stats_mark(&io->stats);
    }
    if (manner.is_paced)
        frd_arrivals_end_access(stream, request);
    release(stream, request, shape);
    frd_stream_assert_window(stream);
    return true;
}

FRD_HOT uint32_t deliver(struct frd_stream *stream, uint32_t count, enum frd_shape shape,
                         bool is_untimed)
{
    struct frd_counts *const counts = &stream->io.stats.counts;
    uint32_t left = count;

    while (left > 0 && step(stream, shape, (struct manner){.is_untimed = is_untimed}))
        left--;
    counts->accesses += count - left;
    if (shape != FRD_GENERAL) /* each access is a read */
        counts->outstanding_sum = shape == FRD_DEMAND ? counts->accesses : counts->distance_sum;
    return count - left;
}

uint32_t frd_stream_deliver(struct frd_stream *stream, uint32_t count)
{
    switch (stream->shape) {
    case FRD_PLAIN:
        return deliver(stream, count, FRD_PLAIN, false);
    case FRD_UNORDERED:
        return deliver(stream, count, FRD_UNORDERED, false);
    case FRD_DEMAND:
        return stream->times_accesses ? deliver(stream, count, FRD_DEMAND, false)
                                      : deliver(stream, count, FRD_DEMAND, true);
    default:
        return deliver(stream, count, FRD_GENERAL, false);
    }
}

bool frd_stream_deliver_paced(struct frd_stream *stream)
{
    frd_arrivals_check(stream);
    const bool delivered = step(stream, FRD_GENERAL, (struct manner){.is_paced = true});
    stream->io.stats.counts.accesses += delivered;
    return delivered;
}

FRD_HOT const uint8_t *pull(struct frd_stream *stream, enum frd_shape shape)
{
    const uint8_t *data = NULL;
    frd_stats_mark(&stream->io.stats);

    /* The pattern may have more by now, and that must be under way before any wait. */
    if (FRD_UNLIKELY(stream->ended)) {
        frd_stream_resume(stream);
        if (shape != FRD_DEMAND && stream->window.held > 0) {
            look_ahead(stream, shape);
            flush(stream);
        }
    }
    stream->io.stats.counts.accesses += step(stream, shape, (struct manner){.pulled = &data});
    return data;
}

const uint8_t *frd_stream_pull(struct frd_stream *stream)
{
    FRD_ASSERT(stream->config.is_pulled && !stream->io.keeps_finished && stream->io.pool == NULL);
    if (stream->shape == FRD_PLAIN)
        return pull(stream, FRD_PLAIN);
    return stream->shape == FRD_DEMAND ? pull(stream, FRD_DEMAND) : pull(stream, FRD_GENERAL);
}

bool frd_stream_discard(struct frd_stream *stream)
{
    struct frd_counts *const counts = &stream->io.stats.counts;
    struct frd_request *const request =
        stream->current != NULL ? stream->current : finish_oldest(stream, FRD_GENERAL);
    if (request == NULL)
        return false;

    const uint32_t length = take_part(stream, request).length;
    if (request->source == FRD_SOURCE_READ) {
        counts->wasted_bytes += length;
        counts->wasted_blocks++;
    }
    stream->window.held--;
    frd_stream_gather(stream);
    flush(stream);
    consume_pin(stream);
    release(stream, request, FRD_GENERAL);
    frd_stream_assert_window(stream);
    return true;
}
