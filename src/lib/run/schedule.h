/* The file of --schedule: one JSON object for each event. docs/schedule.md describes it. */
#ifndef FRD_RUN_SCHEDULE_H
#define FRD_RUN_SCHEDULE_H

#include "lib/run/events.h"

/* Leaves `*out` NULL if no schedule is wanted. Only an earlier schedule is ever overwritten. */
bool frd_schedule_open(FILE **out, const struct frd_plan *plan, struct frd_error *error);

struct frd_schedule_sink frd_schedule_file_sink(FILE *out);

void frd_schedule_close(FILE *out, const char *path, struct frd_error *error);

#endif
