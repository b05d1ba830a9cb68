/* The ways to write a report. */
#ifndef FRD_TOOLS_REPORT_RESULTS_FORMATS_H
#define FRD_TOOLS_REPORT_RESULTS_FORMATS_H

#include "tools/report/results/report.h"

void frd_report_text(FILE *out, struct frd_report *report);
void frd_report_markdown(FILE *out, struct frd_report *report);
void frd_report_csv(FILE *out, struct frd_report *report);

/* Without gnuplot the page keeps its tables, and both it and `no_plots` say why. */
void frd_report_html(FILE *out, struct frd_report *report, struct frd_error *no_plots);

/* The page's first plot alone, under `title` unless that is NULL. */
bool frd_report_svg(FILE *out, struct frd_report *report, const char *title,
                    struct frd_error *error);

#endif
