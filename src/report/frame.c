#include "report/frame.h"

#include <math.h>

#include "report/escape.h"
#include "report/table.h"

struct frd_frame frd_frame_make(int width, int plot_height, const char *const *names, size_t count)
{
    struct frd_frame frame = {.width = width,
                              .key_width = (size_t)(width - FRD_FRAME_KEY_SAMPLE_PX) /
                                           FRD_FRAME_CHARACTER_PX};
    size_t widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = frd_max(widest, frd_width_of(names[i]));

    const size_t columns = (size_t)(width - FRD_FRAME_RIGHT_PX) /
                           (frd_max(widest, 4) * FRD_FRAME_CHARACTER_PX + FRD_FRAME_KEY_SAMPLE_PX);
    frame.key_rows = widest == 0 ? 0 : (int)frd_divide_up(count, frd_max(columns, 1));
    frame.height = FRD_FRAME_TOP_PX + plot_height + FRD_FRAME_AXIS_PX +
                   frame.key_rows * FRD_FRAME_KEY_ROW_PX + 4;
    return frame;
}

/* The legend is made of labels, so that it is laid out as frd_frame_make expects. */
void frd_frame_key(struct frd_plot *plot, struct frd_frame frame, const char *const *names,
                   size_t count, bool with_markers)
{
    if (frame.key_rows == 0)
        return;
    const size_t columns = frd_divide_up(count, (size_t)frame.key_rows);
    size_t widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = frd_max(widest, frd_width_of(names[i]));
    const double step = (double)(frd_min(widest, frame.key_width) * FRD_FRAME_CHARACTER_PX +
                                 FRD_FRAME_KEY_SAMPLE_PX);
    const double left = fmax(4, (frame.width - step * (double)columns) / 2 + FRD_FRAME_RIGHT_PX);

    for (size_t i = 0; i < count; i++) {
        const size_t row = i / columns;
        const double x = left + step * (double)(i % columns);
        const double y = (frame.key_rows - (double)row - 0.4) * FRD_FRAME_KEY_ROW_PX / frame.height;
        fprintf(plot->script, "set arrow from screen %f, %f to screen %f, %f nohead ls %zu\n",
                x / frame.width, y, (x + 24) / frame.width, y, i + 1);
        if (with_markers)
            fprintf(plot->script, "set label '' at screen %f, screen %f point ls %zu\n",
                    (x + 12) / frame.width, y, i + 1);
        fprintf(plot->script, "set label %s at screen %f, screen %f\n",
                frd_plot_text(plot, names[i], frame.key_width).quoted, (x + 30) / frame.width, y);
    }
}

void frd_put_time_tic(FILE *script, char axis, double ns, double position)
{
    fprintf(script, "set %ctics add ('%s' %.17g)\n", axis, frd_show_round_time(ns).text, position);
}
