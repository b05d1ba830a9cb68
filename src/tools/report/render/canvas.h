/* For a picture with one legend: room for a legend, the legend, and marks on an axis of time. */
#ifndef FRD_TOOLS_REPORT_RENDER_CANVAS_H
#define FRD_TOOLS_REPORT_RENDER_CANVAS_H

#include "tools/report/render/gnuplot.h"

/* Margins are ours, because gnuplot's own guesses leave a long legend no room. */
enum {
    FRD_CANVAS_CHARACTER_PX = 7,
    FRD_CANVAS_KEY_ROW_PX = 18,
    FRD_CANVAS_KEY_SAMPLE_PX = 56,
    FRD_CANVAS_RIGHT_PX = 16,
    FRD_CANVAS_TOP_PX = 30,
    FRD_CANVAS_AXIS_PX = 54,
};

struct frd_canvas {
    int width, height; /* of the whole picture */
    int key_rows;
    size_t key_width; /* in characters */
};

struct frd_canvas frd_canvas_make(int width, int plot_height, const char *const *names,
                                  size_t count);

void frd_canvas_key(struct frd_plot *plot, struct frd_canvas canvas, const char *const *names,
                    size_t count);

void frd_put_time_tic(FILE *script, char axis, double ns, double position);

#endif
