/* The file of --schedule: one JSON object for each event. docs/schedule.md describes it. */
#ifndef FRD_RUN_SCHEDULE_H
#define FRD_RUN_SCHEDULE_H

#include "lib/run/plan.h"

/* Writes one client's events. */
struct frd_event_writer {
    struct frd_event_sink sink; /* first, so that one's address is the other's */
    FILE *out;
    const struct frd_stream *stream;
    uint64_t origin_ns;
    uint64_t region_offset;
    uint32_t block_bytes; /* 0 if sizes vary */
};

/* Leaves `*out` NULL if no schedule is wanted. Only an earlier schedule is ever overwritten. */
bool frd_schedule_open(FILE **out, const struct frd_plan *plan, struct frd_error *error);
void frd_schedule_close(FILE *out, const struct frd_spec *spec, struct frd_error *error);

void frd_event_writer_init(struct frd_event_writer *event_writer, const struct frd_plan *plan,
                           const struct frd_stream *stream);

#endif
