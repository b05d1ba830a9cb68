/* What fio would measure of one client, and the record has not: it hears of each read. */
#ifndef FRD_TOOLS_JOB_OBSERVER_H
#define FRD_TOOLS_JOB_OBSERVER_H

#include <pthread.h>

#include "lib/client/client.h"
#include "lib/client/result.h"

/* fio's three latencies. A synchronous read has no submission, so its other two are equal. */
enum frd_fio_latency {
    FRD_SLAT, /* the submitting call */
    FRD_CLAT, /* from its return until the read is reaped */
    FRD_LAT,  /* both */
    FRD_FIO_LATENCY_COUNT,
};

/* The rates whose spread fio gives. */
enum frd_fio_rate {
    FRD_RATE_KIB,
    FRD_RATE_READS,
    FRD_FIO_RATE_COUNT,
};

enum {
    FRD_FIO_DEPTH_COUNT = 7 /* 1, 2, 4 and so on, each up to the next */
};

struct frd_spread {
    struct frd_histogram histogram;
    double squares_ns2; /* the sum of the squares */
};

/* The reads that ended in one stretch of time; or one read, and when it ended. */
struct frd_log_entry {
    uint64_t end_ns; /* since the time that counts began */
    uint64_t reads, submissions, bytes, offset;
    uint64_t sum_ns[FRD_FIO_LATENCY_COUNT], max_ns[FRD_FIO_LATENCY_COUNT];
};

/* The last entry may cover less than the width. A stretch without reads has no entry. */
struct frd_log {
    bool is_kept;
    uint64_t width_ns; /* 0: an entry for each read */
    struct frd_log_entry *entries;
    size_t count;
};

struct frd_observer {
    struct frd_event_sink notes; /* first, so that one's address is the other's */
    struct frd_event_sink *next; /* may be NULL */
    struct frd_client *client;
    uint64_t ramp_end_ns; /* the client's, when it was last seen */

    bool is_shared; /* another thread looks on, so each holds the lock */
    pthread_mutex_t lock;

    uint64_t started_ns;             /* by the wall clock */
    struct frd_client_result so_far; /* of whole reads, until the last one ended */
    uint64_t in_flight;
    uint64_t depths[FRD_FIO_DEPTH_COUNT];       /* reads, by how many were in flight with each */
    struct frd_log samples[FRD_FIO_RATE_COUNT]; /* the second is kept if its width differs */
    struct frd_log log;
    struct frd_spread latencies[FRD_FIO_LATENCY_COUNT];
    struct frd_usage usage; /* of the client's thread */
    uint64_t short_reads;
    uint64_t errors; /* reads that failed, which are in no latency */
    int first_error;
};

/* The owner has zeroed it, made the lock, and said which logs to keep. These three run on the
 * client's thread. */
void frd_observer_attach(struct frd_observer *observer, struct frd_client *client);
void frd_observer_begin(struct frd_observer *observer);
void frd_observer_end(struct frd_observer *observer);

void frd_observer_free(struct frd_observer *observer);

#endif
