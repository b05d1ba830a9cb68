/* What one thread counts and times while the clock runs. Recorders are merged afterwards. */
#ifndef FRD_STATS_STATS_H
#define FRD_STATS_STATS_H

#include "lib/os/clock.h"
#include "lib/os/probes.h"
#include "lib/stats/histogram.h"

enum frd_operation {
    FRD_OP_READ,
    FRD_OP_ADVISE,
    FRD_OP_SUBMIT,
    FRD_OP_STALL,
    FRD_OP_COUNT,
};

struct frd_counts {
    uint64_t accesses;
    uint64_t bytes;
    uint64_t reads;
    uint64_t hints;
    uint64_t short_reads;
    uint64_t waits;
    uint64_t wasted_bytes;
    uint64_t helper_reads; /* of `reads`: thrown away by prefetch threads */
    uint64_t async_reads;  /* of `reads`: flagged IOSQE_ASYNC */
    uint64_t read_bytes;   /* asked for by `reads` */
    uint64_t hits;         /* of `accesses`: they needed no read of their own */
    uint64_t wasted_accesses;
    uint64_t resets;
    uint64_t invalidations; /* by a job, on the clock */
    uint64_t invalidate_ns;

    /* Sums over deliveries, and peaks, of the accesses held and of the reads outstanding. */
    uint64_t distance_sum;
    uint64_t outstanding_sum;
    uint64_t max_distance;
    uint64_t max_outstanding;
};

enum frd_note_kind {
    FRD_NOTE_HINT,
    FRD_NOTE_READ,
    FRD_NOTE_DONE, /* an asynchronous read was reaped */
    FRD_NOTE_WAIT,
    FRD_NOTE_HIT,
    FRD_NOTE_DISTANCE,
    FRD_NOTE_RESET,
    FRD_NOTE_PAUSE,
    FRD_NOTE_RESUME,
};

/* One line of a schedule. */
struct frd_note {
    enum frd_note_kind kind;
    uint64_t time_ns;
    uint64_t duration_ns;            /* FRD_UNKNOWN for an instant */
    const struct frd_extent *extent; /* may be NULL */
    bool by_helper;                  /* on a prefetch thread, not the client's own */
};

struct frd_witness {
    void (*see)(const struct frd_witness *witness, const struct frd_note *note);
};

struct frd_recorder {
    struct frd_counts counts;
    struct frd_clock clock;
    bool timed;
    bool is_helper;
    const struct frd_witness *witness; /* may be NULL */
    uint64_t mark_ns; /* the last clock reading: one operation's end is the next one's start */
    struct frd_histogram latency[FRD_OP_COUNT];
};

const char *frd_operation_name(enum frd_operation operation);

void frd_recorder_init(struct frd_recorder *recorder, struct frd_clock clock, bool timed);
void frd_recorder_merge(struct frd_recorder *into, const struct frd_recorder *from);

/* Tells the witness, and keeps the time that this takes out of the next operation. */
void frd_recorder_testify(struct frd_recorder *recorder, enum frd_note_kind kind,
                          const struct frd_extent *extent, uint64_t duration_ns);

/* Something that ended at the mark. */
FRD_HOT void frd_recorder_note(struct frd_recorder *recorder, enum frd_note_kind kind,
                               const struct frd_extent *extent, uint64_t duration_ns)
{
    if (FRD_UNLIKELY(recorder->witness != NULL))
        frd_recorder_testify(recorder, kind, extent, duration_ns);
}

/* Call after anything slow that is not an operation, or the next one is charged with it. */
FRD_HOT void frd_recorder_mark(struct frd_recorder *recorder)
{
    if (FRD_LIKELY(recorder->timed))
        recorder->mark_ns = frd_clock_now_ns(&recorder->clock);
}

FRD_HOT uint64_t frd_recorder_file(struct frd_recorder *recorder, enum frd_operation operation,
                                   uint64_t start_ns, uint64_t end_ns)
{
    /* After a move to another CPU, its cycle counter may be a few ticks behind. */
    const uint64_t duration_ns = FRD_LIKELY(end_ns >= start_ns) ? end_ns - start_ns : 0;
    frd_histogram_add(&recorder->latency[operation], duration_ns);
    return duration_ns;
}

/* Records an operation that ran from `start_ns` to the mark. Returns its time, or 0 if untimed. */
FRD_HOT uint64_t frd_recorder_span(struct frd_recorder *recorder, enum frd_operation operation,
                                   uint64_t start_ns)
{
    return FRD_LIKELY(recorder->timed)
               ? frd_recorder_file(recorder, operation, start_ns, recorder->mark_ns)
               : 0;
}

/* The same for an operation that ran from the mark until now. */
FRD_HOT uint64_t frd_recorder_lap(struct frd_recorder *recorder, enum frd_operation operation)
{
    if (FRD_UNLIKELY(!recorder->timed))
        return 0;
    const uint64_t now_ns = frd_clock_now_ns(&recorder->clock);
    const uint64_t start_ns = recorder->mark_ns;
    recorder->mark_ns = now_ns;
    return frd_recorder_file(recorder, operation, start_ns, now_ns);
}

/* A synchronous read that has just returned. */
FRD_HOT void frd_recorder_read(struct frd_recorder *recorder, const struct frd_extent *extent)
{
    const uint64_t duration_ns = frd_recorder_lap(recorder, FRD_OP_READ);
    recorder->counts.reads++;
    recorder->counts.read_bytes += extent->length;
    FRD_PROBE3(read, extent->offset, extent->length, duration_ns);
    frd_recorder_note(recorder, FRD_NOTE_READ, extent, duration_ns);
}

FRD_HOT void frd_recorder_submitted(struct frd_recorder *recorder, const struct frd_extent *extent)
{
    recorder->counts.reads++;
    recorder->counts.read_bytes += extent->length;
    frd_recorder_note(recorder, FRD_NOTE_READ, extent, FRD_UNKNOWN);
}

/* An asynchronous read that was reaped at the mark. */
FRD_HOT void frd_recorder_reaped(struct frd_recorder *recorder, const struct frd_extent *extent,
                                 uint64_t submitted_ns)
{
    const uint64_t duration_ns = frd_recorder_span(recorder, FRD_OP_READ, submitted_ns);
    FRD_PROBE3(read, extent->offset, extent->length, duration_ns);
    frd_recorder_note(recorder, FRD_NOTE_DONE, extent, duration_ns);
}

FRD_HOT void frd_recorder_hint(struct frd_recorder *recorder, const struct frd_extent *extent)
{
    const uint64_t duration_ns = frd_recorder_lap(recorder, FRD_OP_ADVISE);
    recorder->counts.hints++;
    FRD_PROBE3(hint, extent->offset, extent->length, duration_ns);
    frd_recorder_note(recorder, FRD_NOTE_HINT, extent, duration_ns);
}

/* The consumer waited until the mark. */
FRD_HOT void frd_recorder_wait(struct frd_recorder *recorder, uint64_t since_ns)
{
    const uint64_t duration_ns = frd_recorder_span(recorder, FRD_OP_STALL, since_ns);
    recorder->counts.waits++;
    FRD_PROBE1(wait, duration_ns);
    frd_recorder_note(recorder, FRD_NOTE_WAIT, NULL, duration_ns);
}

#endif
