#include "lib/backend/pages.h"

#include "lib/backend/async.h"

/* The pool is shared, and a client may have files of its own. */
static struct frd_extent key_of(const struct frd_io *io, struct frd_extent access)
{
    access.file += io->first_pool_file;
    return access;
}

static struct frd_frame *frame_at(const struct frd_io *io, const struct frd_request *request,
                                  uint32_t access)
{
    return &io->pool->frames[request->pooled->frames[access]];
}

/*
 * Waits for a frame that is being read, and returns whether it had to. The caller holds the lock.
 * We go on reaping meanwhile, since the frame's reader may itself be waiting for one of our reads.
 */
static bool await_frame(struct frd_io *io, const struct frd_frame *frame)
{
    bool looked = false;
    bool waited = false;
    uint64_t since_ns = 0;

    while (frame->state == FRD_FRAME_IN_FLIGHT && io->error.status == FRD_OK) {
        waited = looked;
        if (io->staged_reads + io->in_flight > 0 ||
            frd_backend_has(io->backend, FRD_VIRTUAL_TIME)) {
            frd_pool_unlock(io->pool);
            frd_async_progress(io, looked);
            frd_pool_lock(io->pool);
        } else if (looked) {
            frd_pool_sleep(io->pool);
        }
        frd_stats_mark(&io->stats);
        since_ns = looked ? since_ns : io->stats.mark_ns;
        looked = true;
    }
    if (waited)
        frd_stats_wait(&io->stats, since_ns);
    return waited;
}

static void set_under_way(struct frd_io *io, struct frd_request *request, uint32_t first,
                          uint32_t end)
{
    request->pooled->first = first;
    request->pooled->end = end;
    for (uint32_t access = first; access < end; access++) {
        struct frd_frame *const frame = frame_at(io, request, access);
        FRD_ASSERT(frame->pins > 0 && frame->state == FRD_FRAME_ABSENT);
        frame->state = FRD_FRAME_IN_FLIGHT;
    }
}

static bool must_read(const struct frd_pool *pool, uint32_t frame, bool asynchronous)
{
    return frame == FRD_NO_FRAME || pool->frames[frame].state == FRD_FRAME_ABSENT ||
           (pool->frames[frame].state == FRD_FRAME_IN_FLIGHT && !asynchronous);
}

uint32_t frd_pages_claim(struct frd_io *io, struct frd_request *request,
                         const struct frd_extent *accesses, uint32_t count, bool joins)
{
    struct frd_pool *const pool = io->pool;
    uint32_t *const frames = request->pooled->frames;
    const bool asynchronous = frd_backend_has(io->backend, FRD_ASYNCHRONOUS);
    uint32_t taken = 1;

    frd_pool_lock(pool);
    frames[0] = frd_pool_pin(pool, key_of(io, accesses[0]));
    if (asynchronous && !joins)
        await_frame(io, &pool->frames[frames[0]]);

    if (must_read(pool, frames[0], asynchronous)) {
        request->source = FRD_SOURCE_READ;
        for (; taken < count; taken++) {
            const struct frd_extent key = key_of(io, accesses[taken]);
            if (!must_read(pool, frd_pool_find(pool, key), asynchronous))
                break;
            frames[taken] = frd_pool_pin(pool, key);
        }
        if (asynchronous)
            set_under_way(io, request, 0, taken);
    } else {
        const bool valid = pool->frames[frames[0]].state == FRD_FRAME_VALID;
        request->source = valid ? FRD_SOURCE_HIT : FRD_SOURCE_JOIN;
    }
    frd_pool_unlock(pool);
    return taken;
}

void frd_pages_publish(struct frd_io *io, struct frd_request *request)
{
    struct frd_pool_frames *const pooled = request->pooled;
    const bool valid = request->state == FRD_REQUEST_DONE;
    if (pooled->end == 0)
        return;

    frd_pool_lock(io->pool);
    for (uint32_t access = pooled->first; access < pooled->end; access++) {
        struct frd_frame *const frame = frame_at(io, request, access);
        FRD_ASSERT(frame->pins > 0 && frame->state == FRD_FRAME_IN_FLIGHT);
        frame->state = valid ? FRD_FRAME_VALID : FRD_FRAME_ABSENT;
    }
    frd_pool_wake(io->pool);
    frd_pool_unlock(io->pool);
    pooled->end = 0;
    if (frd_backend_has(io->backend, FRD_VIRTUAL_TIME))
        io->backend->timeline->wake_others(io);
}

/* Narrows the request to the accesses that are under way, and reads them. */
static enum frd_waited read_run(struct frd_io *io, struct frd_request *request)
{
    const struct frd_pool_frames *const pooled = request->pooled;
    const struct frd_extent a = frame_at(io, request, pooled->first)->block;
    const struct frd_extent b = frame_at(io, request, pooled->end - 1)->block;

    request->extent.offset = frd_min(a.offset, b.offset);
    request->extent.length =
        (uint32_t)(frd_max(a.offset + a.length, b.offset + b.length) - request->extent.offset);
    request->state = FRD_REQUEST_IDLE;
    request->done_bytes = 0;

    frd_stats_mark(&io->stats);
    const enum frd_waited waited = io->backend->finish(io, request);
    if (request->state >= FRD_REQUEST_DONE)
        frd_pages_publish(io, request);
    return waited;
}

enum frd_waited frd_pages_fill(struct frd_io *io, struct frd_request *request)
{
    const struct frd_extent whole = request->extent;
    enum frd_waited waited = FRD_WAITED_NO;

    for (uint32_t first = 0, end; first < request->accesses; first = end) {
        frd_pool_lock(io->pool);
        if (await_frame(io, frame_at(io, request, first)))
            waited = FRD_WAITED_YES;
        for (end = first; end < request->accesses && io->error.status == FRD_OK; end++)
            if (frame_at(io, request, end)->state != FRD_FRAME_ABSENT)
                break;
        if (end > first)
            set_under_way(io, request, first, end);
        frd_pool_unlock(io->pool);

        if (end == first) {
            end++;
            continue;
        }
        const enum frd_waited this_time = read_run(io, request);
        if (request->state != FRD_REQUEST_DONE)
            return this_time;
        waited = waited == FRD_WAITED_YES ? waited : this_time;
    }
    request->extent = whole;
    request->state = FRD_REQUEST_DONE;
    return waited;
}

struct frd_transfer frd_pages_transfer(const struct frd_io *io, const struct frd_request *request)
{
    const struct frd_pool_frames *const pooled = request->pooled;
    struct frd_transfer transfer = {.offset = request->extent.offset + request->done_bytes};
    uint32_t skipped_bytes = request->done_bytes;

    for (uint32_t i = 0; i < pooled->end - pooled->first && io->pool->pages != NULL; i++) {
        const uint32_t access = request->backward ? pooled->end - 1 - i : pooled->first + i;
        const uint32_t frame = pooled->frames[access];
        const uint32_t length = io->pool->frames[frame].block.length;
        if (skipped_bytes >= length) {
            skipped_bytes -= length;
            continue;
        }
        transfer.buffer = frd_pool_page(io->pool, frame) + skipped_bytes;
        transfer.length = (length - skipped_bytes + io->pad_mask) & ~io->pad_mask;
        pooled->vectors[transfer.vector_count++] = (struct iovec){transfer.buffer, transfer.length};
        skipped_bytes = 0;
    }
    transfer.vectors = transfer.vector_count > 1 ? pooled->vectors : NULL;
    return transfer;
}

void frd_pages_release(struct frd_io *io, const struct frd_request *request, uint32_t first,
                       uint32_t end)
{
    frd_pool_lock(io->pool);
    for (uint32_t access = first; access < end; access++)
        frd_pool_unpin(io->pool, request->pooled->frames[access]);
    frd_pool_unlock(io->pool);
}
