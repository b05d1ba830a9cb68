/* What one thread counts and times while the clock runs. Stats are merged afterwards. */
#ifndef FRD_STATS_STATS_H
#define FRD_STATS_STATS_H

#include "lib/os/clock.h"
#include "lib/os/probes.h"
#include "lib/stats/counters.h"
#include "lib/stats/histogram.h"

enum frd_operation {
    FRD_LATENCY_READ,
    FRD_LATENCY_ADVISE,
    FRD_LATENCY_SUBMIT,
    FRD_LATENCY_STALL,
    FRD_LATENCY_POOL_WAIT, /* the stalls of a backend that cannot tell when its own reads wait */
    FRD_LATENCY_RESPONSE,  /* with a rate: from when an access or a scan fell due until it was done
                            */
    FRD_LATENCY_ACCESS,    /* from the consumer's asking for an access until it has it */
    FRD_LATENCY_COUNT,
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

/* What the engine tells a listener. lib/client/events.c makes it into a line of the schedule. */
struct frd_note {
    enum frd_note_kind kind;
    uint64_t time_ns;
    uint64_t duration_ns;            /* FRD_UNKNOWN for an instant */
    const struct frd_extent *extent; /* may be NULL */
    uint64_t submit_ns; /* of a finished read's duration, that of the submitting call */
    int cause;          /* the errno, if the read failed */
    bool by_helper;     /* on a prefetch thread, not the client's own */
};

struct frd_event_sink {
    void (*see)(struct frd_event_sink *sink, const struct frd_note *note);
};

struct frd_stats {
    struct frd_counts counts;
    struct frd_clock clock;
    bool timed;
    bool is_helper;
    struct frd_event_sink *sink; /* may be NULL */
    uint64_t mark_ns;   /* the last clock reading: one operation's end is the next one's start */
    uint64_t submit_ns; /* for the note of a finished read */
    int64_t result;     /* for that too: the count, or a negated errno */
    uint64_t page_mask;
    struct frd_histogram latency[FRD_LATENCY_COUNT];
};

const char *frd_operation_name(enum frd_operation operation);

void frd_stats_init(struct frd_stats *stats, struct frd_clock clock, bool timed);
/* Forgets what was measured so far, as at the end of a warm-up. */
void frd_stats_restart(struct frd_stats *stats);
void frd_stats_merge(struct frd_stats *into, const struct frd_stats *from);

/* By the operation's name. False if there is none, or it never happened. */
bool frd_stats_find_latency(const struct frd_stats *stats, const char *name,
                            struct frd_latency *latency);

/* Tells the sink, and keeps the time that this takes out of the next operation. */
void frd_stats_emit(struct frd_stats *stats, enum frd_note_kind kind,
                    const struct frd_extent *extent, uint64_t duration_ns);

/* Something that ended at the mark. */
FRD_HOT void frd_stats_note(struct frd_stats *stats, enum frd_note_kind kind,
                            const struct frd_extent *extent, uint64_t duration_ns)
{
    if (FRD_UNLIKELY(stats->sink != NULL))
        frd_stats_emit(stats, kind, extent, duration_ns);
}

/* Call after anything slow that is not an operation, or the next one is charged with it. */
FRD_HOT void frd_stats_mark(struct frd_stats *stats)
{
    if (FRD_LIKELY(stats->timed))
        stats->mark_ns = frd_clock_now_ns(&stats->clock);
}

FRD_HOT uint64_t frd_stats_add_latency(struct frd_stats *stats, enum frd_operation operation,
                                       uint64_t start_ns, uint64_t end_ns)
{
    /* After a move to another CPU, its cycle counter may be a few ticks behind. */
    const uint64_t duration_ns = FRD_LIKELY(end_ns >= start_ns) ? end_ns - start_ns : 0;
    frd_histogram_add(&stats->latency[operation], duration_ns);
    return duration_ns;
}

/* Records an operation that ran from `start_ns` to the mark. Returns its time, or 0 if untimed. */
FRD_HOT uint64_t frd_stats_span(struct frd_stats *stats, enum frd_operation operation,
                                uint64_t start_ns)
{
    return FRD_LIKELY(stats->timed)
               ? frd_stats_add_latency(stats, operation, start_ns, stats->mark_ns)
               : 0;
}

/* The same for an operation that ran from the mark until now. */
FRD_HOT uint64_t frd_stats_lap(struct frd_stats *stats, enum frd_operation operation)
{
    if (FRD_UNLIKELY(!stats->timed))
        return 0;
    const uint64_t now_ns = frd_clock_now_ns(&stats->clock);
    const uint64_t start_ns = stats->mark_ns;
    stats->mark_ns = now_ns;
    return frd_stats_add_latency(stats, operation, start_ns, now_ns);
}

/* A synchronous read that has just returned this count, or negated errno. */
FRD_HOT void frd_stats_read(struct frd_stats *stats, const struct frd_extent *extent,
                            int64_t result)
{
    const uint64_t duration_ns = frd_stats_lap(stats, FRD_LATENCY_READ);
    stats->counts.reads++;
    stats->counts.read_bytes += extent->length;
    FRD_PROBE3(read, extent->offset, extent->length, duration_ns);
    if (FRD_UNLIKELY(stats->sink != NULL)) {
        stats->result = result;
        frd_stats_emit(stats, FRD_NOTE_READ, extent, duration_ns);
    }
}

FRD_HOT void frd_stats_submitted(struct frd_stats *stats, const struct frd_extent *extent)
{
    stats->counts.reads++;
    stats->counts.read_bytes += extent->length;
    frd_stats_note(stats, FRD_NOTE_READ, extent, FRD_UNKNOWN);
}

/* An asynchronous read that was reaped at the mark. */
FRD_HOT void frd_stats_reaped(struct frd_stats *stats, const struct frd_extent *extent,
                              int64_t result, uint64_t submitted_ns, uint64_t accepted_ns)
{
    const uint64_t duration_ns = frd_stats_span(stats, FRD_LATENCY_READ, submitted_ns);
    FRD_PROBE3(read, extent->offset, extent->length, duration_ns);
    if (FRD_UNLIKELY(stats->sink != NULL)) {
        stats->submit_ns = frd_min(accepted_ns - frd_min(submitted_ns, accepted_ns), duration_ns);
        stats->result = result;
        frd_stats_emit(stats, FRD_NOTE_DONE, extent, duration_ns);
    }
}

FRD_HOT void frd_stats_hint(struct frd_stats *stats, const struct frd_extent *extent)
{
    const uint64_t duration_ns = frd_stats_lap(stats, FRD_LATENCY_ADVISE);
    stats->counts.hints++;
    stats->counts.hinted_bytes += ((extent->offset + extent->length - 1) | stats->page_mask) + 1 -
                                  (extent->offset & ~stats->page_mask);
    if (FRD_UNLIKELY(extent->length > stats->counts.max_hint_bytes))
        stats->counts.max_hint_bytes = extent->length;
    FRD_PROBE3(hint, extent->offset, extent->length, duration_ns);
    frd_stats_note(stats, FRD_NOTE_HINT, extent, duration_ns);
}

/* The consumer waited until the mark. */
FRD_HOT void frd_stats_wait(struct frd_stats *stats, uint64_t since_ns)
{
    const uint64_t duration_ns = frd_stats_span(stats, FRD_LATENCY_STALL, since_ns);
    stats->counts.waits++;
    FRD_PROBE1(wait, duration_ns);
    frd_stats_note(stats, FRD_NOTE_WAIT, NULL, duration_ns);
}

#endif
