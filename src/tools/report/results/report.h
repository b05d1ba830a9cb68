/*
 * Results, grouped and compared:
 *
 *     records → columns → cells → comparisons → findings → text, Markdown, CSV, HTML or SVG
 *
 * A column is a param, a label, or a fact of the host or of what was read. Those that tell runs
 * apart are dimensions. A cell holds the runs that agree in every dimension, and a series is a line
 * of cells along one of them, the axis. A table's rows are the cells, each followed by its
 * sections.
 */
#ifndef FRD_TOOLS_REPORT_RESULTS_REPORT_H
#define FRD_TOOLS_REPORT_RESULTS_REPORT_H

#include <stdio.h>

#include "tools/common/estimate.h"
#include "tools/report/results/results.h"

enum {
    FRD_BASELINE_LIMIT = 8
};

/* Which jobs get a row for each of their sections. */
enum frd_section_rows {
    FRD_SECTIONS_IF_SEVERAL,
    FRD_SECTIONS_ALWAYS,
    FRD_SECTIONS_NEVER,
};

struct frd_report_options {
    const char *title;
    const char *baselines[FRD_BASELINE_LIMIT]; /* NAME=VALUE, up to a NULL */
    double slower_percent;                     /* NAN: no limit */
    enum frd_section_rows section_rows;
};

enum frd_role {
    FRD_ROLE_CONSTANT,
    FRD_ROLE_DIMENSION,
    FRD_ROLE_FOLLOWER, /* it varies, but only as dimensions do */
    FRD_ROLE_MERGED,   /* a label that repeats a param */
};

struct frd_column {
    const char *name;
    enum frd_origin origin;
    enum frd_role role;
    bool swept;                      /* a label names it */
    uint32_t *values;                /* by setup */
    uint32_t constant;               /* the value of a constant */
    uint32_t *spellings;             /* by value: how a label wrote it, or 0. May be NULL */
    const struct frd_column *leader; /* the dimension that a follower follows, if one is enough */
};

enum frd_basis {
    FRD_PER_RUN,
    FRD_PER_ACCESS,
    FRD_PER_MIB,
};

struct frd_cell {
    uint32_t setup; /* of one of its runs */
    uint32_t series;
    uint32_t position; /* along the axis */
    const struct frd_run_summary **runs;
    size_t run_count;
    size_t outcomes[FRD_OUTCOME_COUNT];
    struct frd_sample times; /* in ns for each unit of the basis */
    struct frd_estimate time;
    double figures[FRD_FIGURE_LIMIT]; /* medians over the runs, by row of frd_figures */
    bool has_rate;
    bool is_baseline;
    const struct frd_cell *baseline; /* NULL: it has none */
    struct frd_estimate relative;
    bool cache_differs; /* from its baseline's, so it has no relative time */
    bool is_enough;     /* the smallest distance of its series that is as good as the best */
    const char *marks;  /* the numbers of its footnotes: "1,3" */
    const char *footnote_kinds; /* their kinds: "short_run failed" */
    const char *section_name;   /* NULL, unless this is one section of a cell's runs */
    struct frd_cell *sections;
    size_t section_count;
};

struct frd_series {
    const char *name; /* "backend=fadvise, direction=1", or "" for the only one */
    struct frd_cell **cells;
    size_t cell_count;
};

struct frd_report {
    struct frd_results *results;
    struct frd_report_options options;
    struct frd_set texts; /* owns the names that are composed here */
    bool *setup_ran;      /* by setup: some run of it has a result */

    struct frd_column columns[FRD_FIELD_LIMIT];
    size_t column_count;
    const struct frd_column *dimensions[FRD_FIELD_LIMIT]; /* outermost first */
    size_t dimension_count;
    const struct frd_column *axis; /* NULL if nothing varies */
    const struct frd_column *side; /* NULL unless two files are compared */

    enum frd_basis basis;
    struct frd_cell *cells; /* sorted by the dimensions */
    size_t cell_count;
    bool shows_figure[FRD_FIGURE_LIMIT]; /* by row of frd_figures */
    struct frd_cell **rows;
    size_t row_count;
    size_t compared_count; /* the cells that have a verdict */
    struct frd_series *series;
    size_t series_count;
    uint32_t *positions; /* a setup for each value of the axis, in order */
    size_t position_count;
    bool axis_is_scale;        /* its values are amounts, so a line may join them */
    bool is_simulated;         /* every run is */
    const char *baseline_name; /* "distance=0", or NULL */

    /* Sentences, in the order shown. */
    struct frd_set setting, findings, advice, footnotes, method;

    const struct frd_run_summary **runs_by_cell;
    struct frd_cell **cells_by_series;
    double *times;
    struct frd_cell *sections;
    const struct frd_run_summary **runs_by_section;
    double *section_times;
    bool out_of_memory;
};

/* `report` starts zeroed, and borrows `results`. Free it either way. */
bool frd_report_build(struct frd_report *report, struct frd_results *results,
                      const struct frd_report_options *options, struct frd_error *error);
void frd_report_free(struct frd_report *report);

/* Fails if a cell is slower than `slower_percent` allows, or if that cannot be told. */
bool frd_report_gate(const struct frd_report *report, struct frd_error *error);

/* A column's value for a setup, as it is shown. */
const char *frd_report_value(const struct frd_report *report, const struct frd_column *column,
                             uint32_t setup);

/* The value of the axis at a position, or "" if there is no axis. */
const char *frd_report_position(const struct frd_report *report, size_t position);

/* "backend=fadvise, distance=4", without the dimension `except`. */
const char *frd_report_name(struct frd_report *report, const struct frd_cell *cell,
                            const struct frd_column *except);

/* "time", "time per access" or "time per MiB". */
const char *frd_report_measure(const struct frd_report *report);

#endif
