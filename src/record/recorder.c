#include "record/recorder.h"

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

void frd_recorder_init(struct frd_recorder *recorder, struct frd_clock clock, bool timed)
{
    recorder->counts = (struct frd_counts){0};
    recorder->clock = clock;
    recorder->timed = timed;
    recorder->mark_ns = 0;
    for (size_t operation = 0; operation < FRD_OP_COUNT; operation++)
        frd_histogram_init(&recorder->latency[operation]);
}

void frd_recorder_merge(struct frd_recorder *into, const struct frd_recorder *from)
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
    into->counts.distance_sum += from->counts.distance_sum;
    for (size_t operation = 0; operation < FRD_OP_COUNT; operation++)
        frd_histogram_merge(&into->latency[operation], &from->latency[operation]);
}
