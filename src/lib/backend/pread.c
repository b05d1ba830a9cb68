/* Demand reads, buffered or with O_DIRECT. */
#include "lib/backend/io.h"

FRD_HOT int64_t read_once(struct frd_io *io, const struct frd_request *request)
{
    const struct frd_extent *const rest = FRD_REST_OF(request);
    const int64_t result =
        frd_transfer_read(&io->files[request->extent.file], frd_request_transfer(io, request));
    frd_stats_read(&io->stats, rest, result);
    return result;
}

__attribute__((cold, noinline)) static void read_rest(struct frd_io *io,
                                                      struct frd_request *request, int64_t result)
{
    while (!frd_request_absorb(io, request, result))
        result = read_once(io, request);
}

FRD_HOT enum frd_waited read_whole(struct frd_io *io, struct frd_request *request)
{
    const int64_t result = read_once(io, request);

    if (FRD_LIKELY(result >= request->extent.length))
        request->state = FRD_REQUEST_DONE;
    else
        read_rest(io, request, result);
    return FRD_WAITED_UNKNOWN;
}

__attribute__((noinline)) enum frd_waited frd_pread_into_buffer(struct frd_io *io,
                                                                struct frd_request *request)
{
    return read_whole(io, request);
}

enum frd_waited frd_pread_finish(struct frd_io *io, struct frd_request *request)
{
    /* Kept apart, so that a plain read pays nothing for vectors. */
    if (FRD_UNLIKELY(request->pooled != NULL))
        return frd_pread_into_buffer(io, request);
    frd_request_take_buffer(io, request);
    request->done_bytes = 0; /* it is 0 already, but knowing so lets the compiler drop a test */
    return read_whole(io, request);
}

const struct frd_backend frd_backend_pread = {
    .name = "pread",
    .traits = FRD_TAKES_DIRECT | FRD_ONLY_PREADS,
    .options = (const char *const[]){"uncached", NULL},
    .modes =
        (const struct frd_backend_mode[]){{"uncached", NULL, "uncached", "uncached", "on"}, {0}},
    .finish = frd_pread_finish,
};

const struct frd_backend frd_backend_direct = {
    .name = "direct",
    .traits = FRD_TAKES_DIRECT | FRD_IMPLIES_DIRECT,
    .finish = frd_pread_finish,
};
