#include "lib/stats/stats.h"

const char *frd_operation_name(enum frd_operation operation)
{
    static const char *const names[FRD_OP_COUNT] = {
        [FRD_OP_READ] = "read",
        [FRD_OP_ADVISE] = "advise",
        [FRD_OP_SUBMIT] = "submit",
        [FRD_OP_STALL] = "stall",
    };
    return names[operation];
}

void frd_stats_init(struct frd_stats *stats, struct frd_clock clock, bool timed)
{
    stats->counts = (struct frd_counts){0};
    stats->clock = clock;
    stats->timed = timed;
    stats->is_helper = false;
    stats->sink = NULL;
    stats->mark_ns = 0;
    for (size_t operation = 0; operation < FRD_OP_COUNT; operation++)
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
        .by_helper = stats->is_helper,
    };
    stats->sink->see(stats->sink, &note);
    frd_stats_mark(stats);
}

void frd_stats_merge(struct frd_stats *into, const struct frd_stats *from)
{
    into->counts.accesses += from->counts.accesses;
    into->counts.bytes += from->counts.bytes;
    into->counts.reads += from->counts.reads;
    into->counts.hints += from->counts.hints;
    into->counts.short_reads += from->counts.short_reads;
    into->counts.waits += from->counts.waits;
    into->counts.wasted_bytes += from->counts.wasted_bytes;
    into->counts.helper_reads += from->counts.helper_reads;
    into->counts.async_reads += from->counts.async_reads;
    into->counts.read_bytes += from->counts.read_bytes;
    into->counts.hits += from->counts.hits;
    into->counts.wasted_blocks += from->counts.wasted_blocks;
    into->counts.resets += from->counts.resets;
    into->counts.invalidations += from->counts.invalidations;
    into->counts.invalidate_ns += from->counts.invalidate_ns;
    into->counts.distance_sum += from->counts.distance_sum;
    into->counts.in_flight_sum += from->counts.in_flight_sum;
    into->counts.max_distance = frd_max(into->counts.max_distance, from->counts.max_distance);
    into->counts.max_in_flight = frd_max(into->counts.max_in_flight, from->counts.max_in_flight);
    for (size_t operation = 0; operation < FRD_OP_COUNT; operation++)
        frd_histogram_merge(&into->latency[operation], &from->latency[operation]);
}
