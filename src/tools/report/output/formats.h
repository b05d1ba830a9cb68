/* The ways to write a report. */
#ifndef FRD_TOOLS_REPORT_OUTPUT_FORMATS_H
#define FRD_TOOLS_REPORT_OUTPUT_FORMATS_H

#include "tools/report/results/report.h"

void frd_report_text(FILE *out, struct frd_report *report);
void frd_report_markdown(FILE *out, struct frd_report *report);
void frd_report_csv(FILE *out, struct frd_report *report);

/*
 * `command` made the page. Without gnuplot the page keeps its tables, and both it and `no_plots`
 * say why.
 */
void frd_report_html(FILE *out, struct frd_report *report, const char *command,
                     struct frd_error *no_plots);

/* In the order of --plot's words. */
enum frd_plot_kind {
    FRD_PLOT_DISTANCE,
    FRD_PLOT_LATENCY,
    FRD_PLOT_TIMELINE,
    FRD_PLOT_LOAD,
};

/* Without a `title`, the picture has its own. */
void frd_report_svg(FILE *out, struct frd_report *report, enum frd_plot_kind kind,
                    const char *title, struct frd_error *error);

#endif
