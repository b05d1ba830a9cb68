/* A report's files. Each says by its first line whether it holds results or a schedule. */
#ifndef FRD_TOOLS_REPORT_INPUT_INPUT_H
#define FRD_TOOLS_REPORT_INPUT_INPUT_H

#include <stdio.h>

#include "tools/report/results/results.h"
#include "tools/report/schedule/schedule.h"

/* Zeroed means empty. One of the two stays so. */
struct frd_input {
    struct frd_results results;
    struct frd_schedules schedules;
};

/* Adds a file. `side` is "before" or "after" in a comparison, and otherwise NULL. */
bool frd_input_read(struct frd_input *input, FILE *file, const char *name, const char *side,
                    struct frd_error *error);

#endif
