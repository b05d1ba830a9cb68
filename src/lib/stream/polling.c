#include "lib/stream/polling.h"

#include "lib/stream/stream.h"

static bool *seen_flag(const struct frd_stream *stream, const struct frd_request *request)
{
    return &stream->polling.was_seen[request - stream->requests];
}

void frd_polling_note(struct frd_stream *stream, const struct frd_request *request,
                      bool is_finished)
{
    if (stream->polling.was_seen != NULL)
        *seen_flag(stream, request) = is_finished;
}

void frd_polling_start(struct frd_stream *stream, struct frd_request *request)
{
    if (stream->polling.was_seen != NULL)
        request->reads_before = stream->polling.unseen_reads++;
}

void frd_polling_finish(struct frd_stream *stream, const struct frd_request *request,
                        enum frd_waited waited)
{
    if (stream->polling.was_seen == NULL)
        return;
    if (request->source == FRD_SOURCE_READ ? !*seen_flag(stream, request)
                                           : waited == FRD_WAITED_YES)
        frd_polling_poll(stream);
}

void frd_polling_poll(struct frd_stream *stream)
{
    if (stream->polling.was_seen == NULL)
        return;
    stream->polling.unseen_reads = stream->io.in_flight + stream->io.staged_reads;
    for (const struct frd_request *request = stream->oldest; request != NULL;
         request = request->next)
        *seen_flag(stream, request) = request->state >= FRD_REQUEST_DONE;
}
