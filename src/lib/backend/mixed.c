/* Each file is read in its own way, as a recorded program read it: `io->ways` says which. */
#include "lib/backend/io.h"

static bool check_options(const struct frd_backend_options *options, bool has_pool,
                          struct frd_error *error)
{
    (void)options;
    return !has_pool || FRD_FAIL(error, FRD_IMPOSSIBLE,
                                 "a pool would spare reads that the program made; use --pool none");
}

/* The state is the mapping backend's. */
static bool open_state(struct frd_io *io)
{
    return frd_mapping_backend->open(io);
}

static void start(struct frd_io *io, struct frd_request *request)
{
    switch (io->ways[request->extent.file]) {
    case FRD_WAY_BUFFERED:
        frd_hinting_backend->start(io, request);
        break;
    case FRD_WAY_MAPPED:
        frd_mapping_backend->start(io, request);
        break;
    default: /* after a hint, a direct read would fetch the data a second time */
        break;
    }
}

static enum frd_waited finish(struct frd_io *io, struct frd_request *request)
{
    const enum frd_file_way way = io->ways[request->extent.file];
    if (way == FRD_WAY_MAPPED)
        return frd_mapping_backend->finish(io, request);

    /* There is one buffer, and a mapping's loan may have been returned in its place. */
    FRD_ASSERT(io->config->buffers == 1 && io->free_top == io->free_buffers + 1);
    io->free_buffers[0] = io->memory;
    io->pad_mask = way == FRD_WAY_DIRECT ? io->config->alignment - 1 : 0;
    return frd_pread_finish(io, request);
}

static void settle(struct frd_io *io)
{
    frd_mapping_backend->settle(io);
}

static void close_state(struct frd_io *io)
{
    frd_mapping_backend->close(io);
}

const struct frd_backend frd_backend_mixed = {
    .name = "recorded",
    .traits = FRD_LOOKS_AHEAD | FRD_HINTS,
    .check_options = check_options,
    .open = open_state,
    .start = start,
    .finish = finish,
    .settle = settle,
    .close = close_state,
};
