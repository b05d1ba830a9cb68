/*
 * Accesses, or whole scans, that fall due at Poisson times or evenly, whether or not earlier ones
 * are done.
 *
 * The stream sees only the accesses that are due. When it has taken them all it is starved: it
 * pauses, and sets the backend's alarm, so that the next one can start while the consumer waits.
 *
 *      taken | due            | not yet due      |
 *            ^ next           ^ end              ^ filled
 */
#ifndef FRD_STREAM_ARRIVALS_H
#define FRD_STREAM_ARRIVALS_H

#include "lib/backend/io.h"
#include "lib/base/random.h"

struct frd_stream;

/* Times are readings of the client's clock. */
struct frd_arrivals {
    /* The client sets these before the stream begins. */
    struct frd_random random;
    uint64_t origin_ns;
    uint64_t horizon_ns; /* an idle stream returns to the client by then; it may move this */

    double next_due_ns; /* from the origin. A double, because gaps may be a few nanoseconds */
    bool is_in_scan;
    uint64_t scan_due_ns;
    uint64_t *due_ns;      /* for each of the stream's `accesses` */
    uint64_t *part_due_ns; /* for each of its `lengths` */

    uint64_t responses;
    uint64_t last_response_ns;
};

/* These are for the engine. All but the last need a stream with a rate. */

void frd_arrivals_begin(struct frd_stream *stream);

/* Moves `end` past the accesses that are due. Returns false, starved, if there are none. */
bool frd_arrivals_admit(struct frd_stream *stream);

/* The request covers the first of the pending accesses. */
void frd_arrivals_assign(struct frd_stream *stream, const struct frd_request *request);

/* Ends a starved stream's pause, and looks ahead, if something has fallen due. */
void frd_arrivals_check(struct frd_stream *stream);

/* For a starved stream that is empty. It may return before anything is due. */
void frd_arrivals_idle(struct frd_stream *stream);

/* The consumer has finished with the request's latest access; or with the scan. */
void frd_arrivals_end_access(struct frd_stream *stream, const struct frd_request *request);
void frd_arrivals_end_scan(struct frd_stream *stream);

#endif
