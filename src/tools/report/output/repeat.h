/* The shell commands that would repeat a report's runs, worked out from their params. */
#ifndef FRD_TOOLS_REPORT_OUTPUT_REPEAT_H
#define FRD_TOOLS_REPORT_OUTPUT_REPEAT_H

#include "tools/report/results/report.h"

/* Adds no line if some runs are of a program whose command line it does not know. */
void frd_report_commands(struct frd_report *report, struct frd_set *lines);

#endif
