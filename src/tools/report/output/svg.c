/* One picture, with the answer above it. */
#include "tools/report/output/formats.h"
#include "tools/report/output/picture.h"

enum {
    NARROW_PX = 760,
    WIDE_PX = 960,
    ANSWER_LIMIT = 8, /* more would bury the picture, whose rings show them all */
};

/* Returns what the records lack, if the picture stays empty. */
static const char *compose(struct frd_picture *picture, struct frd_report *report,
                           enum frd_plot_kind kind)
{
    const enum frd_timed timed = frd_report_timed(report);
    const bool has_neighbour = frd_report_has(report, FRD_TIMED_NEIGHBOUR);

    switch (kind) {
    case FRD_PLOT_LATENCY:
        frd_picture_percentiles(picture, report, timed);
        return "no run has a histogram of those latencies";
    case FRD_PLOT_TIMELINE:
        frd_picture_timeline(picture, report, timed);
        return "no run has a timeline; --interval keeps one";
    case FRD_PLOT_LOAD:
        if (report->options.latency != FRD_TIMED_NOTHING || timed == FRD_TIMED_RESPONSE)
            frd_picture_load(picture, report, timed);
        else if (has_neighbour)
            frd_picture_load(picture, report, FRD_TIMED_NEIGHBOUR);
        return "no run has those latencies; --rate and --neighbour set a load";
    case FRD_PLOT_DISTANCE:
        break;
    }
    frd_picture_medians(picture, report);
    return "no run has a result to draw";
}

void frd_report_svg(FILE *out, struct frd_report *report, enum frd_plot_kind kind,
                    const char *title, struct frd_error *error)
{
    struct frd_picture picture = {0};
    struct frd_gnuplot gnuplot;
    struct frd_set lead = {0};
    const char *const lack = compose(&picture, report, kind);

    for (size_t i = 0; i < report->answer_count && report->answer_count <= ANSWER_LIMIT; i++)
        frd_set_add_text(&lead, report->answers[i].headline);

    if (picture.charts[0].point_count == 0) {
        frd_error_set(error, FRD_IMPOSSIBLE, "%s", lack);
    } else if (picture.is_cut) {
        frd_error_set(error, FRD_IMPOSSIBLE,
                      "one picture holds %d panels, and these runs need more; report on fewer",
                      FRD_PANEL_LIMIT);
    } else {
        const size_t panel_count = picture.charts[picture.chart_count - 1].panel_count;
        if (frd_gnuplot_find(&gnuplot))
            frd_picture_draw(out, &gnuplot, &picture, report,
                             (struct frd_caption){title, &lead, NULL},
                             panel_count == 3 || panel_count > 4 ? WIDE_PX : NARROW_PX);
        frd_error_merge(error, &gnuplot.trouble);
    }
    frd_set_free(&lead);
    frd_picture_free(&picture);
}
