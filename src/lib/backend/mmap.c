/*
 * MADV_WILLNEED when a read starts, and a touch of each page when the consumer reaches it. The
 * consumer then works on the mapping itself.
 */
#include <stdlib.h>
#include <string.h>

#include "lib/backend/io.h"

struct state {
    uint64_t page_mask;
    struct frd_mapping_guard guard;
};

static bool open_state(struct frd_io *io)
{
    struct state *const state = io->state = frd_allocate(1, sizeof *state, &io->error);
    if (state == NULL)
        return false;
    state->page_mask = (uint64_t)sysconf(_SC_PAGESIZE) - 1;
    if (io->config->is_embedded) /* an empty range is enough to show that the call exists */
        return frd_mapping_populate(&(struct frd_mapping){io->memory, 0}, 0, 0) ||
               FRD_FAIL(&io->error, FRD_IMPOSSIBLE,
                        "a read stream needs Linux 5.14 for mmap; try the fadvise backend");
    frd_mapping_guard_begin(&state->guard, io->mappings, io->file_count);
    return true;
}

static void close_state(struct frd_io *io)
{
    struct state *const state = io->state;
    if (!io->config->is_embedded)
        frd_mapping_guard_end(&state->guard);
    free(state);
}

/* The call begins at the start of the extent's first page. */
FRD_HOT bool hint(struct frd_io *io, const struct frd_extent *extent, uint64_t page)
{
    if (FRD_UNLIKELY(!frd_mapping_hint(&io->mappings[extent->file], page,
                                       extent->offset + extent->length - page))) {
        frd_hint_raise(io, *extent, errno);
        return false;
    }
    frd_stats_hint(&io->stats, extent);
    return true;
}

/* Kept apart, so that a single hint pays nothing for the loop. */
__attribute__((noinline)) static void start_in_parts(struct frd_io *io, struct frd_request *request)
{
    const struct state *const state = io->state;
    const struct frd_extent whole = request->extent;
    const uint64_t end = frd_min(whole.offset + whole.length, io->mappings[whole.file].size_bytes);

    for (uint64_t offset = whole.offset, next; offset < end; offset = next) {
        const uint64_t page = offset & ~state->page_mask;
        next = frd_min(end, page + io->hint_limit_bytes);
        if (!hint(io, &(struct frd_extent){offset, (uint32_t)(next - offset), whole.file}, page))
            return;
        request->hints++;
    }
    request->state = FRD_REQUEST_HINTED;
}

static void start(struct frd_io *io, struct frd_request *request)
{
    const struct state *const state = io->state;
    const struct frd_extent *const extent = &request->extent;
    const uint64_t page = extent->offset & ~state->page_mask;
    const uint64_t end = extent->offset + extent->length;

    if (FRD_UNLIKELY(end - page > io->hint_limit_bytes ||
                     end > io->mappings[extent->file].size_bytes))
        start_in_parts(io, request);
    else if ((request->hints = hint(io, extent, page)) > 0)
        request->state = FRD_REQUEST_HINTED;
}

/* SIGBUS gives no cause. If the file still has the page, then it could not be read. */
__attribute__((cold)) static void raise_loss(struct frd_io *io)
{
    const struct frd_mapping_guard *const guard = &((const struct state *)io->state)->guard;
    struct frd_file_facts now;
    if (!frd_file_inspect(&io->files[guard->lost_mapping], &now, &io->error))
        return;

    const struct frd_request lost = {
        .extent = {guard->lost_offset, 1, guard->lost_mapping},
        .cause = guard->lost_offset < now.size_bytes ? EIO : 0,
    };
    frd_request_raise(io, &lost);
}

/* The mapping begins at a page, so the file's pages are the memory's. */
FRD_HOT void touch(const volatile uint8_t *file, struct frd_extent extent, uint64_t page_mask)
{
    const uint64_t end = extent.offset + extent.length;
    for (uint64_t offset = extent.offset; offset < end; offset = (offset | page_mask) + 1)
        (void)file[offset];
}

/* A pool keeps blocks of its own, so it cannot borrow them. */
__attribute__((noinline)) static void
copy_into_pool(const struct frd_io *io, const struct frd_request *request, const uint8_t *data)
{
    const struct frd_transfer transfer = frd_pages_transfer(io, request);

    if (transfer.vectors == NULL)
        memcpy(transfer.buffer, data, transfer.length);
    for (uint32_t i = 0; transfer.vectors != NULL && i < transfer.vector_count; i++) {
        memcpy(transfer.vectors[i].iov_base, data, transfer.vectors[i].iov_len);
        data += transfer.vectors[i].iov_len;
    }
}

static enum frd_waited finish(struct frd_io *io, struct frd_request *request)
{
    const struct state *const state = io->state;
    const struct frd_extent extent = request->extent;
    const struct frd_mapping *const mapping = &io->mappings[extent.file];

    const uint64_t page = extent.offset & ~state->page_mask, end = extent.offset + extent.length;

    /* The file may have shrunk before it was mapped. A failed read has a buffer too. */
    if (FRD_UNLIKELY(
            end > mapping->size_bytes ||
            (io->config->is_embedded && !frd_mapping_populate(mapping, page, end - page)))) {
        frd_request_lend(io, request, io->memory);
        request->state = FRD_REQUEST_FAILED;
        request->cause = 0;
        return FRD_WAITED_UNKNOWN;
    }

    if (FRD_LIKELY(!io->config->is_embedded))
        touch(mapping->data, extent, state->page_mask);
    if (FRD_UNLIKELY(request->pooled != NULL))
        copy_into_pool(io, request, mapping->data + extent.offset);
    frd_stats_read(&io->stats, &request->extent, extent.length);

    if (FRD_UNLIKELY(frd_mapping_guard_has_lost(&state->guard))) {
        raise_loss(io);
        request->state = FRD_REQUEST_FAILED;
    } else {
        frd_request_lend(io, request, mapping->data + extent.offset);
        request->state = FRD_REQUEST_DONE;
    }
    return FRD_WAITED_UNKNOWN;
}

/* A page can also be lost while the consumer works on it, and no read need follow that. */
static void settle(struct frd_io *io)
{
    if (frd_mapping_guard_has_lost(&((const struct state *)io->state)->guard))
        raise_loss(io);
}

const struct frd_backend frd_backend_mmap = {
    .name = "mmap",
    .traits = FRD_LOOKS_AHEAD | FRD_HINTS | FRD_MAPS_FILES,
    .options = (const char *const[]){"hint-size", NULL},
    .open = open_state,
    .start = start,
    .finish = finish,
    .settle = settle,
    .close = close_state,
};
