/*
 * The figures that a report shows beside each cell's time. Each is read from every run's record,
 * and a cell shows the median over its runs. A row in figures.c puts one in every format.
 */
#ifndef FRD_TOOLS_REPORT_RESULTS_FIGURES_H
#define FRD_TOOLS_REPORT_RESULTS_FIGURES_H

#include "lib/base/units.h"

enum {
    FRD_FIGURE_LIMIT = 16,
    FRD_FIGURE_TERM_LIMIT = 2,
};

/* What is done to each run's value before the median is taken. */
enum frd_figure_scale {
    FRD_AS_RECORDED,
    FRD_PER_WORK,       /* divided as the time is, if the runs did different amounts of work */
    FRD_MIB_PER_SECOND, /* the value is bytes */
};

/* Each level includes the formats of those after it. */
enum frd_figure_formats {
    FRD_IN_ALL_IF_MEASURED, /* it has no column unless some run has a value */
    FRD_IN_ALL_FORMATS,
    FRD_IN_WIDE_TABLES, /* Markdown and HTML; plain text must fit a mail */
    FRD_IN_CSV,
};

struct frd_figure {
    const char *heading;
    const char *csv_heading; /* scripts match on it, so it never changes */
    /* Paths in the record, whose values are added. If one is missing or null, so is the figure. */
    const char *terms[FRD_FIGURE_TERM_LIMIT];
    enum frd_figure_scale scale;
    struct frd_shown (*show)(double value); /* for all but CSV, which has plain numbers */
    enum frd_figure_formats formats;
};

/* In the order of their columns. */
extern const struct frd_figure frd_figures[];
extern const size_t frd_figure_count;

#endif
