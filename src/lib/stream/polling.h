/*
 * How many reads PostgreSQL would believe to be in flight, which decides when it sets IOSQE_ASYNC.
 *
 * It counts a read until it polls for completions, and it polls only when it needs a read that it
 * has not seen finish. We reap more often than that, so we keep its count apart from the true one.
 * Unless a rule for IOSQE_ASYNC needs the count, `was_seen` is NULL and these functions do nothing.
 */
#ifndef FRD_STREAM_POLLING_H
#define FRD_STREAM_POLLING_H

#include "lib/backend/io.h"

struct frd_stream;

struct frd_polling {
    bool *was_seen; /* for each of the stream's requests: whether a poll has found it finished */
    uint32_t unseen_reads;
};

/* A request has been set up. `is_finished` if it was then read at once, with no poll needed. */
void frd_polling_note(struct frd_stream *stream, const struct frd_request *request,
                      bool is_finished);

/* A read is about to start. Sets its `reads_before` to PostgreSQL's count. */
void frd_polling_start(struct frd_stream *stream, struct frd_request *request);

/* The consumer has reached a request. PostgreSQL would have polled unless it knew of its end. */
void frd_polling_finish(struct frd_stream *stream, const struct frd_request *request,
                        enum frd_waited waited);

/* PostgreSQL would have polled here. */
void frd_polling_poll(struct frd_stream *stream);

#endif
