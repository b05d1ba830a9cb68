/* A report's pictures. Each is one <svg> element, or nothing if gnuplot has trouble. */
#ifndef FRD_TOOLS_REPORT_RESULTS_PLOTS_H
#define FRD_TOOLS_REPORT_RESULTS_PLOTS_H

#include "tools/report/render/gnuplot.h"
#include "tools/report/results/report.h"

/*
 * Time along the axis, with intervals, for up to FRD_PLOT_STYLES series. At least one cell must
 * have a result.
 */
bool frd_plot_times(FILE *out, struct frd_gnuplot *gnuplot, struct frd_report *report,
                    const struct frd_series *const *series, size_t count, int width_px);

/* The read histograms of up to FRD_PLOT_STYLES cells of a series. Some must have one. */
bool frd_plot_histograms(FILE *out, struct frd_gnuplot *gnuplot, const struct frd_report *report,
                         const struct frd_series *series, int width_px);

/* How many of its cells have a histogram. */
size_t frd_series_histograms(const struct frd_report *report, const struct frd_series *series);

/* Fills `series` with those from `*next` on that have a result, and returns how many. */
size_t frd_next_series(const struct frd_report *report, size_t *next,
                       const struct frd_series *series[FRD_PLOT_STYLES]);

#endif
