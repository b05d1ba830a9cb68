/* A hint when a read starts, and a pread when the consumer reaches it. */
#include <inttypes.h>
#include <string.h>

#include "lib/backend/io.h"

static void start(struct frd_io *io, struct frd_request *request)
{
    const struct frd_file *const file = &io->files[request->extent.file];
    const int cause = frd_hint_extent(file, request->extent, io->hint_limit_bytes, &io->stats);

    if (FRD_LIKELY(cause == 0))
        request->state = FRD_REQUEST_HINTED;
    else
        frd_error_set(&io->error, FRD_FAILED, "%s: hint at offset %" PRIu64 ": %s", file->path,
                      request->extent.offset, strerror(cause));
}

const struct frd_backend frd_backend_fadvise = {
    .name = "fadvise",
    .traits = FRD_LOOKS_AHEAD | FRD_HINTS,
    .start = start,
    .finish = frd_pread_finish,
};
