/* The ways to write a report. */
#ifndef FRD_REPORT_FORMATS_H
#define FRD_REPORT_FORMATS_H

#include "report/report.h"

void frd_report_text(FILE *out, struct frd_report *report);
void frd_report_markdown(FILE *out, const struct frd_report *report);
void frd_report_csv(FILE *out, const struct frd_report *report);

#endif
