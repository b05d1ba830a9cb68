/* A stream's life: opening, the resets and pauses of its script, and stopping. */
#include <stdlib.h>

#include "lib/backend/async.h"
#include "lib/backend/pages.h"
#include "lib/stream/engine.h"

uint64_t frd_stream_bytes(const struct frd_stream_config *config)
{
    const uint64_t page_bytes = config->is_pooled ? sizeof(uint32_t) + sizeof(struct iovec) : 0;
    const uint64_t due_bytes = config->mean_gap_ns > 0 ? sizeof(uint64_t) : 0;
    const uint64_t part_bytes = sizeof(uint32_t) + page_bytes + due_bytes;
    return sizeof(struct frd_stream) +
           config->requests * (sizeof(struct frd_request) + config->max_combine * part_bytes);
}

static bool allocate(struct frd_stream *stream)
{
    const struct frd_stream_config *const config = &stream->config;
    struct frd_error *const error = &stream->io.error;
    const size_t parts = (size_t)config->requests * config->max_combine;
    const size_t places = FRD_PATTERN_BATCH + config->max_combine;

    stream->accesses = frd_allocate(places, sizeof stream->accesses[0], error);
    stream->requests = frd_allocate(config->requests, sizeof stream->requests[0], error);
    stream->lengths = frd_allocate(parts, sizeof stream->lengths[0], error);
    if (config->is_pooled) {
        stream->pool_frames = frd_allocate(config->requests, sizeof stream->pool_frames[0], error);
        stream->frames = frd_allocate(parts, sizeof stream->frames[0], error);
        stream->vectors = frd_allocate(parts, sizeof stream->vectors[0], error);
    }
    if (config->mean_gap_ns > 0) {
        stream->arrivals.due_ns = frd_allocate(places, sizeof(uint64_t), error);
        stream->arrivals.part_due_ns = frd_allocate(parts, sizeof(uint64_t), error);
    }
    if (error->status != FRD_OK)
        return false;

    for (size_t i = config->requests; i-- > 0;) {
        struct frd_request *const request = &stream->requests[i];
        const size_t part = i * config->max_combine;
        request->accesses = 1;
        request->lengths = &stream->lengths[part];
        if (config->is_pooled) {
            request->pooled = &stream->pool_frames[i];
            request->pooled->frames = &stream->frames[part];
            request->pooled->vectors = &stream->vectors[part];
        }
        frd_stream_free_request(stream, request);
    }
    return true;
}

static bool is_scripted(const struct frd_script *script)
{
    return script->reset_every > 0 || script->pause_every > 0 || script->segment > 0;
}

static uint64_t full_allowance(const struct frd_script *script)
{
    const uint64_t length = frd_max(script->segment, script->pause_every);
    return length > 0 ? length : UINT64_MAX;
}

bool frd_stream_open(struct frd_stream *stream, const struct frd_stream_config *config)
{
    struct frd_io *const io = &stream->io;
    struct frd_policy *const policy = &stream->policy;

    stream->config = *config;
    if (!allocate(stream) || !frd_policy_open(policy, &io->error))
        return false;
    stream->next = stream->end = stream->filled = stream->accesses;
    stream->newest_link = &stream->oldest;
    stream->allowance = full_allowance(&config->script);

    frd_stream_tell(stream, FRD_EVENT_OPEN, NULL, FRD_WAITED_NO);
    io->hint_limit_bytes = io->config->hint_bytes > 0   ? io->config->hint_bytes
                           : policy->limits.whole_hints ? UINT32_MAX
                                                        : FRD_HINT_LIMIT_BYTES;
    io->keeps_finished = config->order == FRD_ORDER_COMPLETION && policy->setup->max_distance > 0 &&
                         frd_backend_has(io->backend, FRD_ASYNCHRONOUS);
    if (policy->type->hear != NULL && !io->keeps_finished &&
        io->config->async_threshold.reads_before != UINT32_MAX) {
        stream->polling.was_seen = frd_allocate(config->requests, sizeof(bool), &io->error);
        if (stream->polling.was_seen == NULL)
            return false;
    }

    if (policy->type->hear != NULL || config->max_combine > 1 || config->is_pooled ||
        io->fd_cache != NULL || is_scripted(&config->script) || frd_stream_is_paced(stream) ||
        config->skips_errors || policy->limits.reads < policy->limits.distance)
        stream->shape = FRD_GENERAL;
    else if (policy->limits.distance == 0)
        stream->shape = FRD_DEMAND;
    else
        stream->shape = io->keeps_finished ? FRD_UNORDERED : FRD_PLAIN;
    stream->times_accesses = io->stats.timed && (stream->shape != FRD_DEMAND || config->is_pulled ||
                                                 io->backend_of_file != NULL ||
                                                 frd_backend_has(io->backend, FRD_ASYNCHRONOUS));
    return frd_io_open(io);
}

void frd_stream_close(struct frd_stream *stream)
{
    frd_io_close(&stream->io);
    free(stream->arrivals.part_due_ns);
    free(stream->arrivals.due_ns);
    free(stream->polling.was_seen);
    frd_policy_close(&stream->policy);
    free(stream->vectors);
    free(stream->frames);
    free(stream->pool_frames);
    free(stream->lengths);
    free(stream->requests);
    free(stream->accesses);
}

/* ---- Resets, pauses and stopping ---- */

/* Frees a request. Its accesses that were fetched and not delivered count as waste. */
static void drop(struct frd_stream *stream, struct frd_request *request)
{
    struct frd_io *const io = &stream->io;
    const bool is_current = request == stream->current;
    const uint32_t first = is_current ? stream->current_accesses : 0;
    const bool fetched = request->source == FRD_SOURCE_READ &&
                         request->state >= FRD_REQUEST_HINTED &&
                         request->state != FRD_REQUEST_FAILED;

    if (fetched) {
        io->stats.counts.wasted_blocks += request->accesses - first;
        io->stats.counts.wasted_bytes +=
            request->extent.length - (is_current ? stream->current_bytes : 0);
    }
    if (request->pooled != NULL) {
        frd_pages_publish(io, request);
        if (request->state != FRD_REQUEST_IN_FLIGHT) /* or else the kernel may yet write there */
            frd_pages_release(io, request, first, request->accesses);
    } else if (request->state == FRD_REQUEST_DONE) {
        frd_request_return_buffer(io, request);
    }
    if (is_current)
        stream->current = NULL;
    if (io->fd_cache != NULL)
        frd_fd_cache_release(io->fd_cache, request->extent.file);
    frd_stream_free_request(stream, request);
}

/*
 * Empties the window without waiting for its reads. It does wait for those that the reset before
 * left in flight, so that abandoned reads never hold more than one window's buffers.
 */
static void abandon(struct frd_stream *stream)
{
    struct frd_io *const io = &stream->io;

    while (stream->abandoned != NULL) {
        struct frd_request *const request = stream->abandoned;
        if (request->state < FRD_REQUEST_DONE)
            frd_async_finish(io, request);
        if (request->state == FRD_REQUEST_FAILED)
            frd_stream_fail(stream, request);
        if (io->error.status != FRD_OK)
            return;
        stream->abandoned = request->next;
        drop(stream, request);
    }
    frd_async_flush(io);
    if (stream->current != NULL)
        drop(stream, stream->current);
    while (stream->oldest != NULL && io->error.status == FRD_OK) {
        struct frd_request *const request = frd_stream_take_oldest(stream);
        if (request->state == FRD_REQUEST_FAILED)
            frd_stream_fail(stream, request);
        if (request->state == FRD_REQUEST_IN_FLIGHT) {
            request->next = stream->abandoned;
            stream->abandoned = request;
        } else {
            drop(stream, request);
        }
    }
    stream->window = (struct frd_window){0};
    stream->quiet_reads = 0;
}

static void reset(struct frd_stream *stream)
{
    frd_stream_note(stream, FRD_NOTE_RESET, NULL);
    stream->io.stats.counts.resets++;
    if (!stream->ended)
        frd_stream_tell(stream, FRD_EVENT_END, NULL, FRD_WAITED_NO);
    stream->ended = true;
    stream->io.alarm_ns = 0; /* what falls due meanwhile must wait for the new scan */
    if (stream->config.script.abandons)
        abandon(stream);
    else
        while (frd_stream_discard(stream))
            continue;

    FRD_ASSERT(stream->window.held == 0 || stream->io.error.status != FRD_OK || stream->exhausted);
    stream->next += stream->put_back;
    stream->put_back = stream->ended = false;
    stream->pins = (struct frd_pins){0};
    frd_stream_tell(stream, FRD_EVENT_RESET, NULL, FRD_WAITED_NO);
}

static void begin_next_scan(struct frd_stream *stream)
{
    reset(stream);
    frd_arrivals_end_scan(stream);
    frd_pattern_skip(stream->pattern, stream->allowance, stream->watch);
    frd_stats_mark(&stream->io.stats);
    stream->next = stream->end = stream->filled;
    stream->allowance = full_allowance(&stream->config.script);
    stream->since_scan_began = 0;
}

static bool deliver_one(struct frd_stream *stream)
{
    return frd_stream_is_paced(stream) ? frd_stream_deliver_paced(stream)
                                       : frd_stream_deliver(stream, 1) == 1;
}

static bool follow_script(struct frd_stream *stream)
{
    const struct frd_script *const script = &stream->config.script;

    while (!deliver_one(stream)) {
        if (stream->exhausted || stream->io.error.status != FRD_OK) {
            frd_arrivals_end_scan(stream);
            return false;
        }
        if (frd_stream_is_starved(stream)) {
            frd_arrivals_idle(stream);
            return stream->io.error.status == FRD_OK;
        }
        if (script->pause_every > 0) {
            stream->allowance = full_allowance(script);
            frd_stream_resume(stream);
        } else {
            begin_next_scan(stream);
        }
    }
    if (++stream->since_reset == script->reset_every) {
        stream->since_reset = 0;
        reset(stream);
    }
    if (++stream->since_scan_began == script->consume && stream->io.error.status == FRD_OK)
        begin_next_scan(stream);
    return stream->io.error.status == FRD_OK;
}

bool frd_stream_advance(struct frd_stream *stream, uint32_t count)
{
    if (frd_stream_is_paced(stream))
        return follow_script(stream);
    if (!is_scripted(&stream->config.script))
        return frd_stream_deliver(stream, count) == count;
    for (; count > 0; count--)
        if (!follow_script(stream))
            return false;
    return true;
}

void frd_stream_abandon(struct frd_stream *stream)
{
    frd_stats_mark(&stream->io.stats);
    stream->io.stats.counts.resets++;
    frd_stream_tell(stream, FRD_EVENT_END, NULL, FRD_WAITED_NO);
    abandon(stream);
    abandon(stream); /* which waits for those that the first left in flight */
    stream->next = stream->end;
    stream->put_back = false;
    frd_stream_restart(stream);
}

void frd_stream_restart(struct frd_stream *stream)
{
    stream->ended = stream->exhausted = false;
    stream->pins = (struct frd_pins){0};
    frd_stream_tell(stream, FRD_EVENT_RESET, NULL, FRD_WAITED_NO);
}

static struct frd_unreaped find_unreaped(const struct frd_stream *stream)
{
    const uint64_t now_ns = stream->io.stats.mark_ns;
    struct frd_unreaped found = {.reads = stream->io.in_flight};

    for (uint32_t i = 0; i < stream->config.requests; i++)
        if (stream->requests[i].state == FRD_REQUEST_IN_FLIGHT)
            found.age_ns += now_ns - frd_min(stream->requests[i].submitted_ns, now_ns);
    return found;
}

void frd_stream_count_anew(struct frd_stream *stream)
{
    frd_stats_restart(&stream->io.stats);
    frd_stats_mark(&stream->io.stats);
    stream->unreaped_at_start = find_unreaped(stream);
}

/*
 * The reads' latencies add up to the time spent in flight, so a read costs no counting of its own.
 * Only those that straddle the clock's start or stop need correcting.
 */
static void count_in_flight(struct frd_stream *stream)
{
    struct frd_stats *const stats = &stream->io.stats;
    struct frd_counts *const counts = &stats->counts;
    const struct frd_unreaped early = stream->unreaped_at_start, late = find_unreaped(stream);
    const uint64_t all_ns = stats->latency[FRD_LATENCY_READ].sum_ns + late.age_ns;

    counts->timed_reads = counts->reads + early.reads - late.reads;
    counts->in_flight_ns = stats->timed ? all_ns - frd_min(early.age_ns, all_ns) : FRD_UNKNOWN;
    counts->max_in_flight = frd_max(counts->max_in_flight, counts->reads > 0);
    /* A workload may give hints of its own. */
    if (!frd_stream_knows_in_flight(stream) || counts->hints > 0)
        counts->in_flight_ns = counts->max_in_flight = FRD_UNKNOWN;
}

void frd_stream_stop(struct frd_stream *stream)
{
    struct frd_io *const io = &stream->io;
    count_in_flight(stream);
    /* After a short read or a retry, the calls do not tell how long the accesses took. */
    if (!stream->times_accesses && io->stats.counts.reads == io->stats.counts.accesses)
        io->stats.latency[FRD_LATENCY_ACCESS] = io->stats.latency[FRD_LATENCY_READ];
    if (io->backend->settle != NULL)
        io->backend->settle(io);

    for (struct frd_request *request = stream->abandoned; request != NULL; request = request->next)
        if (request->state == FRD_REQUEST_FAILED)
            frd_request_raise(io, request);

    /* After an error a request may be on no list, so whatever is not free is dropped. */
    for (struct frd_request *spare = stream->free_requests; spare != NULL; spare = spare->next)
        spare->accesses = 0;
    for (uint32_t i = 0; i < stream->config.requests; i++)
        if (stream->requests[i].accesses > 0)
            drop(stream, &stream->requests[i]);
}
