/* An axis of a chart: its range, and marks that do not run into one another. */
#ifndef FRD_TOOLS_REPORT_RENDER_SCALE_H
#define FRD_TOOLS_REPORT_RENDER_SCALE_H

#include "tools/report/render/gnuplot.h"

enum frd_axis_kind {
    FRD_AXIS_NAMES,   /* every tick must show, aslant if need be */
    FRD_AXIS_AMOUNTS, /* named ticks too, but some may be left out */
    FRD_AXIS_TIME,    /* from zero, unless that would flatten the short times into one line */
    FRD_AXIS_LOG_TIME,
    FRD_AXIS_ELAPSED, /* time, from zero */
    FRD_AXIS_COUNT,
    FRD_AXIS_PERCENT,
};

struct frd_tick {
    const char *name;
    double at;
};

struct frd_axis {
    enum frd_axis_kind kind;
    const char *name;
    double margin;          /* beyond the data, where the ticks are named */
    struct frd_tick *ticks; /* in ascending order */
    size_t tick_count;
};

/* An axis, fitted to its data and its room. */
struct frd_scale {
    const struct frd_axis *axis;
    double least, most;
    int length_px;
    bool is_logarithmic;
    bool is_aslant;
    int ticks_px; /* the room that the ticks' names take under a horizontal axis */
};

struct frd_scale frd_scale_fit(const struct frd_axis *axis, double least, double most,
                               int length_px);

/* `letter` is 'x' or 'y'. */
void frd_scale_put(struct frd_plot *plot, const struct frd_scale *scale, char letter);

#endif
