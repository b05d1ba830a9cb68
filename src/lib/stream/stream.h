/*
 * The look-ahead engine. Every run, on every backend, goes through its one loop.
 *
 * With distance 6 and combining up to 3, on the accesses 10 11 12 40 77 78 79 5:
 *
 *      delivered |         held          | pending |  not yet taken
 *          ...   | [10 11 12]  [40]      |  77 78  |  79  5  ...
 *                    a read    a read      may grow
 *
 * Each step finishes the oldest read, tells the policy, takes one access off the front, looks
 * ahead until the policy's limits say stop, flushes, and hands the access to the consumer.
 */
#ifndef FRD_STREAM_STREAM_H
#define FRD_STREAM_STREAM_H

#include "lib/backend/io.h"
#include "lib/base/watch.h"
#include "lib/pattern/pattern.h"
#include "lib/policy/policy.h"
#include "lib/stream/arrivals.h"
#include "lib/stream/pins.h"
#include "lib/stream/polling.h"

enum frd_order {
    FRD_ORDER_STREAM,
    FRD_ORDER_COMPLETION,
};

/* `take` may be NULL. The data is valid until it returns. */
struct frd_consumer {
    void (*take)(struct frd_consumer *consumer, const uint8_t *data, uint32_t length);
};

/* How the consumer and the pattern break the stream up, in accesses. 0 means never. */
struct frd_script {
    uint64_t reset_every;
    uint64_t pause_every;
    uint64_t segment; /* the length of each scan */
    uint64_t consume; /* each scan is abandoned after this many */
    bool abandons;    /* a reset does not wait for the reads in flight */
};

struct frd_stream_config {
    uint32_t requests;    /* enough for all that can be held or abandoned, and the consumer's one */
    uint32_t max_combine; /* no policy's limit is ever above this */
    uint32_t batch;       /* staged reads may wait for this many, while finished ones are in hand */
    enum frd_order order;
    bool is_pooled;
    uint32_t read_limit_bytes; /* no reads are combined past this; 0: any may be */
    bool is_pulled;    /* by frd_stream_pull: the pattern may run dry, and a read may fail */
    bool skips_errors; /* an access that the medium fails is counted, and has no bytes */
    struct frd_script script;
    double mean_gap_ns; /* between arrivals; 0 reads flat out */
    bool has_even_gaps; /* or else they are at random */
    uint32_t gap_bytes; /* so many bytes take one even gap; 0: each access does */

    /* A server's limits on a policy that adapts, or 0. */
    uint32_t pin_limit;
    uint32_t in_flight_limit;
};

/* The compiler makes a copy of the loop for each shape, without the tests that it does not need. */
enum frd_shape {
    FRD_PLAIN,     /* a fixed distance, one access to a read, and no pool or script */
    FRD_UNORDERED, /* the same, in completion order */
    FRD_DEMAND,    /* the same, at distance 0 */
    FRD_GENERAL,
};

/* The reads in flight at some moment, and how long they have been so in all. */
struct frd_unreaped {
    uint32_t reads;
    uint64_t age_ns;
};

struct frd_stream {
    struct frd_window window;
    enum frd_shape shape;
    bool times_accesses; /* not where each is one call, whose time is taken anyway */
    struct frd_policy policy;
    struct frd_consumer *consumer;
    struct frd_stream_config config;

    /* The pattern's latest accesses. The pending ones end just before `next`. */
    const struct frd_extent *next;
    const struct frd_extent *end;
    const struct frd_extent *filled; /* past `end` while some are not yet due */
    struct frd_extent *accesses;
    struct frd_pattern *pattern;
    const struct frd_watch *watch;
    uint64_t allowance; /* accesses that the pattern may give before a pause or a scan's end */
    bool ended;         /* look no further, at least until a reset or a resumption */
    bool exhausted;
    bool has_failed_read; /* the latest access has no data */
    bool put_back;        /* the next access was taken, and had to be returned */

    /* Requests in delivery order. In completion order, the backend's finished queue serves. */
    struct frd_request *oldest;
    struct frd_request **newest_link;
    struct frd_request *free_requests;
    struct frd_request *abandoned;

    /* A request of which only some accesses have been delivered. */
    struct frd_request *current;
    uint32_t current_accesses;
    uint32_t current_bytes;

    struct frd_polling polling;
    uint32_t quiet_reads; /* how many of `window.reads` have `is_quiet` set */
    uint64_t since_reset;
    uint64_t since_scan_began;
    struct frd_unreaped unreaped_at_start; /* when counting began, after a ramp */

    struct frd_request *requests;
    uint32_t *lengths;
    struct frd_pool_frames *pool_frames;
    uint32_t *frames;
    struct iovec *vectors;
    struct frd_io io;
    struct frd_arrivals arrivals;
    struct frd_pins pins; /* kept only under a pin limit */
};

/*
 * The caller has zeroed the stream, set the pattern, the consumer, the watch and the policy's type
 * and set-up, and made `io` ready for frd_io_open. Errors go to `io.error`. Close it whether or not
 * it opened.
 */
bool frd_stream_open(struct frd_stream *stream, const struct frd_stream_config *config);
void frd_stream_close(struct frd_stream *stream);

/* The outstanding reads for which a read or a hint was really issued. */
static inline uint32_t frd_stream_issued_reads(const struct frd_stream *stream)
{
    return stream->io.backend->start != NULL ? stream->window.reads - stream->quiet_reads : 0;
}

/* Nothing tells when the read behind a hint ends, so what is in flight is then unknown. */
static inline bool frd_stream_knows_in_flight(const struct frd_stream *stream)
{
    return frd_backend_has(stream->io.backend, FRD_ASYNCHRONOUS) ||
           stream->io.backend->start == NULL || stream->policy.setup->max_distance == 0;
}

/* The memory that a stream needs besides its buffers. */
uint64_t frd_stream_bytes(const struct frd_stream_config *config);

/* Reports the first distance. Call it once the clock runs. */
void frd_stream_begin(struct frd_stream *stream);

/*
 * Delivers `count` accesses. With a rate it delivers one, or else waits a little. Returns false if
 * the pattern ended first, or after an error.
 */
bool frd_stream_advance(struct frd_stream *stream, uint32_t count);

/*
 * In place of that, for a consumer that is no callback. Returns the next access's data, which lasts
 * until the stream is used again; or NULL if the pattern has none for now, or after an error.
 */
const uint8_t *frd_stream_pull(struct frd_stream *stream);

/* Drops all that it has taken from the pattern and not delivered, and begins a new scan. */
void frd_stream_abandon(struct frd_stream *stream);

/* Once all is delivered, carries on with a pattern that has more again, as a new scan. */
void frd_stream_restart(struct frd_stream *stream);

/* Forgets all that was measured so far, as at the end of a ramp. Reads in flight carry on. */
void frd_stream_count_anew(struct frd_stream *stream);

/* Waits for whatever is in flight, and counts what was fetched and not delivered as waste. */
void frd_stream_stop(struct frd_stream *stream);

#endif
