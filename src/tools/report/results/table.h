/* A cell's figures as people read them, for the text, Markdown and HTML tables. */
#ifndef FRD_TOOLS_REPORT_RESULTS_TABLE_H
#define FRD_TOOLS_REPORT_RESULTS_TABLE_H

#include "tools/report/render/numbers.h"
#include "tools/report/results/report.h"

enum frd_figure {
    FRD_FIGURE_RUNS,
    FRD_FIGURE_MEDIAN,
    FRD_FIGURE_INTERVAL,
    FRD_FIGURE_RELATIVE,
    FRD_FIGURE_RELATIVE_INTERVAL,
    FRD_FIGURE_VERDICT,
    FRD_FIGURE_RATE,
    FRD_FIGURE_P50,
    FRD_FIGURE_P99,
    FRD_FIGURE_CPU,
    FRD_FIGURE_COUNT,
};

const char *frd_figure_heading(enum frd_figure figure);
bool frd_figure_applies(const struct frd_report *report, enum frd_figure figure);

/* ASCII, and "-" for what is not known. */
struct frd_shown frd_show_figure(const struct frd_cell *cell, enum frd_figure figure);

/* "ok" if any run has a result, or else what became of most of them. */
const char *frd_cell_status(const struct frd_cell *cell);

/* "baseline", "faster", "slower", "noise", or "". */
const char *frd_cell_verdict(const struct frd_cell *cell);

struct frd_shown frd_show_ratio(double ratio);
struct frd_shown frd_show_ratio_interval(struct frd_estimate ratio);

#endif
