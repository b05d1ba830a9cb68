/* What the engine's files share. */
#ifndef FRD_STREAM_ENGINE_H
#define FRD_STREAM_ENGINE_H

#include "lib/stream/stream.h"

enum {
    FRD_PATTERN_BATCH = 256
};

/* ---- gather.c ---- */

/* Makes more accesses available. Returns false, and sets `ended`, if there are none for now. */
bool frd_stream_refill(struct frd_stream *stream);

/* Stops looking ahead, while what is held is still delivered; and carries on. */
void frd_stream_pause(struct frd_stream *stream);
void frd_stream_resume(struct frd_stream *stream);

/* Gathers neighbours into reads, and starts them, until a limit says stop. */
void frd_stream_gather(struct frd_stream *stream);

/* With nothing held, takes one access whatever the distance. Returns false if there is none. */
bool frd_stream_demand(struct frd_stream *stream);

/* Tells the policy, unless it is the fixed one. `request` may be NULL. */
void frd_stream_tell(struct frd_stream *stream, enum frd_event_kind kind,
                     const struct frd_request *request, enum frd_waited waited);

/* ---- deliver.c ---- */

/* Returns how many it delivered: fewer once the stream is empty, or after an error. */
uint32_t frd_stream_deliver(struct frd_stream *stream, uint32_t count);

/* Delivers one access of a stream with a rate. False if there is none, or after an error. */
bool frd_stream_deliver_paced(struct frd_stream *stream);

/* Finishes the next access, and throws it away. Returns false if there is none. */
bool frd_stream_discard(struct frd_stream *stream);

/* What holds between any two steps. */
FRD_HOT void frd_stream_assert_window(const struct frd_stream *stream)
{
    const struct frd_window *const window = &stream->window;
    const struct frd_setup *const setup = stream->policy.setup;

    FRD_ASSERT(window->held + window->pending <= frd_max(setup->max_distance, setup->max_combine));
    FRD_ASSERT(window->pending <= stream->config.max_combine);
    FRD_ASSERT(window->reads <= window->held && window->reads <= setup->max_reads);
    FRD_ASSERT(stream->quiet_reads <= window->reads);
    FRD_ASSERT(stream->io.staged_accesses >= stream->io.staged_reads);
    FRD_ASSERT((stream->io.staged.first == NULL) == (stream->io.staged_reads == 0));
}

FRD_HOT bool frd_stream_is_paced(const struct frd_stream *stream)
{
    return stream->arrivals.due_ns != NULL;
}

/* It has taken every access that is due, and more are to come. */
FRD_HOT bool frd_stream_is_starved(const struct frd_stream *stream)
{
    return stream->io.alarm_ns != 0;
}

FRD_HOT bool frd_stream_has_next(struct frd_stream *stream)
{
    return FRD_LIKELY(stream->next != stream->end) || frd_stream_refill(stream);
}

FRD_HOT struct frd_request *frd_stream_new_request(struct frd_stream *stream,
                                                   const struct frd_extent *access)
{
    struct frd_request *const request = stream->free_requests;

    FRD_ASSERT(request != NULL && request->state == FRD_REQUEST_IDLE);
    stream->free_requests = request->next;
    request->extent = *access;
    request->done_bytes = request->hints = 0;
    request->retries = 0;
    request->reads_before = stream->window.reads;
    return request;
}

FRD_HOT void frd_stream_free_request(struct frd_stream *stream, struct frd_request *request)
{
    request->state = FRD_REQUEST_IDLE;
    request->next = stream->free_requests;
    stream->free_requests = request;
}

FRD_HOT void frd_stream_append(struct frd_stream *stream, struct frd_request *request)
{
    request->next = NULL;
    *stream->newest_link = request;
    stream->newest_link = &request->next;
}

FRD_HOT struct frd_request *frd_stream_take_oldest(struct frd_stream *stream)
{
    struct frd_request *const request = stream->oldest;
    FRD_ASSERT(request != NULL);
    stream->oldest = request->next;
    if (stream->oldest == NULL)
        stream->newest_link = &stream->oldest;
    return request;
}

/* A failed read is an error, unless it is skipped or the consumer sees to it. Then it passes for
 * done. */
static inline void frd_stream_fail(struct frd_stream *stream, struct frd_request *request)
{
    const bool is_bad_block = request->cause == EIO || request->cause == EILSEQ;
    if (!stream->config.is_pulled && !(stream->config.skips_errors && is_bad_block)) {
        frd_request_raise(&stream->io, request);
        return;
    }
    request->state = FRD_REQUEST_DONE;
    stream->has_failed_read = true;
}

/* Writes an event that takes no time to the schedule, if there is one. */
static inline void frd_stream_note(struct frd_stream *stream, enum frd_note_kind kind,
                                   const struct frd_extent *extent)
{
    if (stream->io.stats.sink != NULL)
        frd_stats_mark(&stream->io.stats);
    frd_stats_note(&stream->io.stats, kind, extent, FRD_UNKNOWN);
}

#endif
