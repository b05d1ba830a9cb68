/* Collects what a chart shows. chart_draw.c draws it. */
#include "tools/report/render/chart.h"

#include "lib/base/array.h"

void frd_chart_add_panel(struct frd_chart *chart, const char *name, double level)
{
    struct frd_panel *const panels =
        frd_array_grown(chart->panels, chart->panel_count, sizeof *panels);
    chart->failed |= panels == NULL;
    if (panels == NULL)
        return;
    chart->panels = panels;
    panels[chart->panel_count++] = (struct frd_panel){.name = name, .level = level};
}

void frd_chart_add_line(struct frd_chart *chart, const char *name, struct frd_stroke stroke)
{
    if (chart->failed)
        return;
    struct frd_panel *const panel = &chart->panels[chart->panel_count - 1];
    panel->lines[panel->line_count++] = (struct frd_line){name, stroke, chart->point_count, 0};
}

void frd_chart_add_point(struct frd_chart *chart, struct frd_point point)
{
    struct frd_point *const points =
        chart->failed ? NULL : frd_array_grown(chart->points, chart->point_count, sizeof *points);
    chart->failed |= points == NULL;
    if (points == NULL)
        return;
    struct frd_panel *const panel = &chart->panels[chart->panel_count - 1];
    chart->points = points;
    points[chart->point_count++] = point;
    panel->lines[panel->line_count - 1].point_count++;
}

void frd_chart_add_tick(struct frd_chart *chart, const char *name, double x)
{
    struct frd_tick *const ticks =
        frd_array_grown(chart->x.ticks, chart->x.tick_count, sizeof *ticks);
    chart->failed |= ticks == NULL;
    if (ticks == NULL)
        return;
    chart->x.ticks = ticks;
    ticks[chart->x.tick_count++] = (struct frd_tick){name, x};
}

void frd_chart_free(struct frd_chart *chart)
{
    free(chart->panels);
    free(chart->points);
    free(chart->x.ticks);
}
