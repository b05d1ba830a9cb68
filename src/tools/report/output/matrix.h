/* The page's coloured table: each cell's relative time, by series and along the axis. */
#ifndef FRD_TOOLS_REPORT_OUTPUT_MATRIX_H
#define FRD_TOOLS_REPORT_OUTPUT_MATRIX_H

#include "tools/report/results/report.h"

/* Writes nothing if no cell has a baseline. */
void frd_report_matrix(FILE *out, struct frd_report *report);

#endif
