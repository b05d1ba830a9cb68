/* Demand reads, buffered or with O_DIRECT. */
#include "backend/io.h"

FRD_HOT int64_t read_once(struct frd_io *io, const struct frd_request *request)
{
    const struct frd_transfer transfer = frd_request_transfer(io, request);
    const int64_t result = frd_file_pread(&io->files[request->extent.file], transfer.buffer,
                                          transfer.length, transfer.offset);
    frd_recorder_read(&io->recorder, &request->extent);
    return result;
}

__attribute__((cold, noinline)) static void read_rest(struct frd_io *io,
                                                      struct frd_request *request, int64_t result)
{
    while (!frd_request_absorb(io, request, result))
        result = read_once(io, request);
}

enum frd_waited frd_pread_finish(struct frd_io *io, struct frd_request *request)
{
    frd_request_take_buffer(io, request);
    const int64_t result = read_once(io, request);

    if (FRD_LIKELY(result >= request->extent.length))
        request->state = FRD_REQUEST_DONE;
    else
        read_rest(io, request, result);
    return FRD_WAITED_UNKNOWN;
}

const struct frd_backend frd_backend_pread = {
    .name = "pread",
    .traits = FRD_TAKES_DIRECT,
    .finish = frd_pread_finish,
};

const struct frd_backend frd_backend_direct = {
    .name = "direct",
    .traits = FRD_TAKES_DIRECT | FRD_IMPLIES_DIRECT,
    .finish = frd_pread_finish,
};
