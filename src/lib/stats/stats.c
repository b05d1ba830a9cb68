#include "lib/stats/stats.h"

#include <string.h>

#include "lib/os/host.h"

const char *frd_operation_name(enum frd_operation operation)
{
    static const char *const names[FRD_LATENCY_COUNT] = {
        [FRD_LATENCY_READ] = "read",           [FRD_LATENCY_ADVISE] = "advise",
        [FRD_LATENCY_SUBMIT] = "submit",       [FRD_LATENCY_STALL] = "stall",
        [FRD_LATENCY_POOL_WAIT] = "pool_wait", [FRD_LATENCY_RESPONSE] = "response",
        [FRD_LATENCY_ACCESS] = "access",
    };
    return names[operation];
}

bool frd_stats_find_latency(const struct frd_stats *stats, const char *name,
                            struct frd_latency *latency)
{
    for (enum frd_operation operation = 0; operation < FRD_LATENCY_COUNT; operation++)
        if (strcmp(frd_operation_name(operation), name) == 0)
            return frd_histogram_summarise(&stats->latency[operation], latency);
    return false;
}

void frd_stats_init(struct frd_stats *stats, struct frd_clock clock, bool timed)
{
    stats->counts = (struct frd_counts){0};
    stats->clock = clock;
    stats->timed = timed;
    stats->is_helper = false;
    stats->sink = NULL;
    stats->mark_ns = 0;
    stats->result = 0;
    stats->page_mask = frd_page_bytes() - 1;
    for (size_t operation = 0; operation < FRD_LATENCY_COUNT; operation++)
        frd_histogram_init(&stats->latency[operation]);
}

void frd_stats_restart(struct frd_stats *stats)
{
    frd_counts_restart(&stats->counts);
    for (size_t operation = 0; operation < FRD_LATENCY_COUNT; operation++)
        frd_histogram_init(&stats->latency[operation]);
}

void frd_stats_emit(struct frd_stats *stats, enum frd_note_kind kind,
                    const struct frd_extent *extent, uint64_t duration_ns)
{
    /* A call or a wait is dated by its beginning, and a finished read by its end. */
    const bool is_span = duration_ns != FRD_UNKNOWN && kind != FRD_NOTE_DONE;
    const struct frd_note note = {
        .kind = kind,
        .time_ns = stats->mark_ns - (is_span ? duration_ns : 0),
        .duration_ns = duration_ns,
        .extent = extent,
        .submit_ns = kind == FRD_NOTE_DONE ? stats->submit_ns : 0,
        .cause = stats->result < 0 ? (int)-stats->result : 0,
        .by_helper = stats->is_helper,
    };
    stats->result = 0;
    stats->sink->see(stats->sink, &note);

    const uint64_t start_ns = stats->mark_ns;
    frd_stats_mark(stats);
    stats->counts.schedule_ns += stats->mark_ns - frd_min(start_ns, stats->mark_ns);
}

void frd_stats_merge(struct frd_stats *into, const struct frd_stats *from)
{
    frd_counts_merge(&into->counts, &from->counts);
    for (size_t operation = 0; operation < FRD_LATENCY_COUNT; operation++)
        frd_histogram_merge(&into->latency[operation], &from->latency[operation]);
}
