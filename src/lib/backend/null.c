/* Reads nothing, so that what is left is the cost of the harness. */
#include "lib/backend/io.h"

static enum frd_waited finish(struct frd_io *io, struct frd_request *request)
{
    frd_request_take_buffer(io, request);
    frd_stats_read(&io->stats, &request->extent, request->extent.length);
    request->state = FRD_REQUEST_DONE;
    return FRD_WAITED_NO;
}

const struct frd_backend frd_backend_null = {
    .name = "null",
    .traits = FRD_LOOKS_AHEAD | FRD_TAKES_DIRECT | FRD_NO_DATA | FRD_NO_PAGE_CACHE,
    .finish = finish,
};
