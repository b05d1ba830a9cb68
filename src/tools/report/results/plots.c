#include "tools/report/results/plots.h"

#include <math.h>
#include <string.h>

#include "tools/report/render/canvas.h"
#include "tools/report/render/escape.h"
#include "tools/report/results/stages.h"
#include "tools/report/results/table.h"

enum {
    LEFT_PX = 62
};

static void put_frame(struct frd_plot *plot, struct frd_canvas canvas, const char *x_name,
                      const char *y_name)
{
    const double width = canvas.width, height = canvas.height;
    const double key_top = canvas.key_rows * FRD_CANVAS_KEY_ROW_PX + 4;
    fprintf(plot->script,
            "set lmargin at screen %f\nset rmargin at screen %f\n"
            "set tmargin at screen %f\nset bmargin at screen %f\n",
            (double)LEFT_PX / width, 1 - (double)FRD_CANVAS_RIGHT_PX / width,
            1 - (double)FRD_CANVAS_TOP_PX / height,
            (key_top + (double)FRD_CANVAS_AXIS_PX) / height);
    fprintf(plot->script, "set label %s at graph 0.5, screen %f center textcolor rgb '#444b53'\n",
            frd_plot_text(plot, x_name, canvas.key_width).quoted, (key_top + 16) / height);
    fprintf(plot->script, "set label %s at screen %f, screen %f textcolor rgb '#444b53'\n",
            frd_plot_text(plot, y_name, FRD_PLOT_TEXT_WIDTH).quoted, 4 / width, 1 - 11 / height);
    fputs("unset key\n", plot->script);
}

/* From zero, unless that would flatten the fast cells into one line. */
static bool put_time_scale(FILE *script, double least, double most)
{
    const bool logarithmic = most > 15 * least;
    const double decade = pow(10, floor(log10(logarithmic ? least : most / 5)));
    fputs("set format y ''\nunset mytics\n", script);
    if (!logarithmic) {
        const double step = decade * (most / decade > 30 ? 5 : most / decade > 12 ? 2.5 : 1);
        fprintf(script, "set yrange [0:%.17g]\nset ytics ('' 0)\n", most * 1.05);
        for (int i = 0; i * step <= most * 1.05; i++)
            frd_put_time_tic(script, 'y', i * step, i * step);
        return false;
    }

    static const double steps[] = {1, 2, 5};
    fprintf(script, "set logscale y\nset yrange [%.17g:%.17g]\nset ytics ('' %.17g)\n",
            least / 1.15, most * 1.15, decade / 10);
    for (int i = 0; decade * pow(10, i) <= most * 1.15; i++)
        for (size_t s = 0; s < (most > 2000 * least ? 1 : FRD_COUNT_OF(steps)); s++)
            frd_put_time_tic(script, 'y', decade * pow(10, i) * steps[s],
                             decade * pow(10, i) * steps[s]);
    return true;
}

/* Values stand evenly apart: distances usually double, and include 0 and "none". */
static void put_axis(struct frd_plot *plot, const struct frd_report *report, int width_px)
{
    const size_t count = report->position_count;
    const size_t room =
        (size_t)(width_px - LEFT_PX - FRD_CANVAS_RIGHT_PX) / FRD_CANVAS_CHARACTER_PX;
    size_t widest = 1;
    for (size_t i = 0; i < count; i++)
        widest = frd_max(widest, frd_width_of(frd_report_position(report, i)));

    const size_t stride = frd_divide_up(count * (frd_min(widest, 5) + 1), room);
    fprintf(plot->script, "set xrange [-0.5:%zu.5]\nset xtics ('' -1)\n", count - 1);
    for (size_t i = 0; i < count; i += stride)
        fprintf(
            plot->script, "set xtics add (%s %zu)\n",
            frd_plot_text(plot, frd_report_position(report, i), room * stride / count - 1).quoted,
            i);
}

/* Series are moved a little apart, so that their intervals do not hide one another. */
static void put_times(FILE *script, const struct frd_series *series, size_t index, size_t count)
{
    const double shift =
        ((double)index - (double)(count - 1) / 2) * fmin(0.06, 0.4 / (double)count);
    fprintf(script, "$s%zu << END\n", index);
    for (size_t i = 0; i < series->cell_count; i++) {
        const struct frd_cell *const cell = series->cells[i];
        const struct frd_estimate time = cell->time;
        if (cell->times.count == 0)
            fputc('\n', script); /* breaks the line */
        else
            fprintf(script, "%f %.17g %.17g %.17g\n", cell->position + shift, time.value,
                    fmin(time.low, time.value), fmax(time.high, time.value));
    }
    fputs("END\n", script);

    for (size_t i = 0; i < series->cell_count; i++)
        if (series->cells[i]->is_enough)
            fprintf(script, "set label '' at %f, %.17g point ls %zu pt 6 ps 1.9 lw 1 front\n",
                    series->cells[i]->position + shift, series->cells[i]->time.value, index + 1);
}

/* "backend=fadvise, direction=1", or just the values where that would not fit. */
static void name_series(struct frd_report *report, const struct frd_series *const *series,
                        size_t count, int width_px, const char **names)
{
    bool fit = true;
    for (size_t i = 0; i < count; i++)
        fit &= (int)frd_width_of(series[i]->name) * FRD_CANVAS_CHARACTER_PX +
                   FRD_CANVAS_KEY_SAMPLE_PX <=
               width_px;
    for (size_t i = 0; i < count; i++) {
        names[i] = fit ? series[i]->name : "";
        for (size_t d = 0; d < report->dimension_count && !fit; d++)
            if (report->dimensions[d] != report->axis)
                names[i] = frd_report_join(
                    report, names[i], ", ",
                    frd_report_value(report, report->dimensions[d], series[i]->cells[0]->setup));
    }
}

bool frd_plot_times(FILE *out, struct frd_gnuplot *gnuplot, struct frd_report *report,
                    const struct frd_series *const *series, size_t count, int width_px)
{
    const char *names[FRD_PLOT_STYLES] = {0};
    name_series(report, series, count, width_px, names);
    const struct frd_canvas canvas = frd_canvas_make(width_px, 200 + width_px / 6, names, count);
    struct frd_plot plot;
    if (!frd_plot_begin(&plot, gnuplot, canvas.width, canvas.height))
        return false;

    double least = INFINITY, most = 0;
    for (size_t s = 0; s < count; s++) {
        put_times(plot.script, series[s], s, count);
        for (size_t i = 0; i < series[s]->cell_count; i++) {
            const struct frd_estimate time = series[s]->cells[i]->time;
            least = fmin(least, fmin(time.low, time.value));
            most = fmax(most, fmax(time.high, time.value));
        }
    }
    const bool logarithmic = put_time_scale(plot.script, least, most);
    const char *const y_name =
        FRD_REPORT_TEXT(report, "%s%s%s: lower is better", report->is_simulated ? "SIMULATED " : "",
                        frd_report_measure(report), logarithmic ? ", log scale" : "");
    put_frame(&plot, canvas, report->axis != NULL ? report->axis->name : "", y_name);
    put_axis(&plot, report, width_px);
    frd_canvas_key(&plot, canvas, names, count, true);

    fputs("set errorbars 0.6\nunset pointintervalbox\nplot ", plot.script);
    for (size_t s = 0; s < count; s++)
        fprintf(plot.script, "%s$s%zu with yerrorbars ls %zu lw 1 pt -1 ps 0, $s%zu with %s ls %zu",
                s > 0 ? ", " : "", s, s + 1, s, report->axis_is_scale ? "linespoints" : "points",
                s + 1);
    fputc('\n', plot.script);
    return frd_plot_finish(&plot, out, "Median times with their intervals, as in the table");
}

size_t frd_next_series(const struct frd_report *report, size_t *next,
                       const struct frd_series *series[FRD_PLOT_STYLES])
{
    size_t count = 0;
    for (; *next < report->series_count; ++*next) {
        const struct frd_series *const candidate = &report->series[*next];
        bool ran = false;
        for (size_t i = 0; i < candidate->cell_count; i++)
            ran |= candidate->cells[i]->times.count > 0;
        if (ran && count == FRD_PLOT_STYLES)
            break;
        if (ran)
            series[count++] = candidate;
    }
    return count;
}

/* Each bucket's percentage of the reads of all the cell's runs. False if there are none. */
static bool sum_buckets(const struct frd_report *report, const struct frd_cell *cell,
                        double percent[FRD_BUCKETS])
{
    double total = 0;
    memset(percent, 0, FRD_BUCKETS * sizeof *percent);
    for (size_t r = 0; r < cell->run_count; r++) {
        for (size_t d = 0; d < cell->runs[r]->detail_count; d++) {
            const struct frd_detail detail =
                report->results->details[cell->runs[r]->first_detail + d];
            percent[detail.is_remark ? 0 : detail.index] += (double)detail.count;
            total += (double)detail.count;
        }
    }
    for (size_t i = 0; i < FRD_BUCKETS && total > 0; i++)
        percent[i] *= 100 / total;
    return total > 0;
}

size_t frd_series_histograms(const struct frd_report *report, const struct frd_series *series)
{
    double percent[FRD_BUCKETS];
    size_t count = 0;
    for (size_t i = 0; i < series->cell_count; i++)
        count += sum_buckets(report, series->cells[i], percent);
    return count;
}

/* The first and the last bucket that any cell uses, so that all the pictures share one scale. */
static void put_bucket_scale(FILE *script, const struct frd_report *report)
{
    uint32_t first = FRD_BUCKETS, last = 0;
    for (size_t i = 0; i < report->results->detail_count; i++) {
        const struct frd_detail detail = report->results->details[i];
        if (!detail.is_remark) {
            first = (uint32_t)frd_min(first, detail.index);
            last = (uint32_t)frd_max(last, detail.index);
        }
    }
    fprintf(script, "set xrange [%d:%u]\nset xtics ('' -9)\n", (int)first - 1, last + 2);
    fputs("set yrange [0:100]\nset ytics 25\nset format y '%g%%'\n", script);
    for (int decade = 0; decade < 20; decade += 1 + (int)(last - first) / 20)
        frd_put_time_tic(script, 'x', pow(10, decade), log2(pow(10, decade)) + 1);
}

bool frd_plot_histograms(FILE *out, struct frd_gnuplot *gnuplot, const struct frd_report *report,
                         const struct frd_series *series, int width_px)
{
    const size_t available = frd_series_histograms(report, series);
    const size_t wanted = frd_min(available, FRD_PLOT_STYLES);
    double percent[FRD_PLOT_STYLES][FRD_BUCKETS];
    const char *names[FRD_PLOT_STYLES];
    size_t count = 0;

    /* Of too many, an even choice that includes the first and the last. */
    for (size_t i = 0, seen = 0; i < series->cell_count && count < wanted; i++)
        if (sum_buckets(report, series->cells[i], percent[count]) &&
            seen++ * (wanted - 1) >= count * (available - 1))
            names[count++] = frd_report_position(report, series->cells[i]->position);

    const struct frd_canvas canvas = frd_canvas_make(width_px, 140, names, count);
    struct frd_plot plot;
    if (!frd_plot_begin(&plot, gnuplot, canvas.width, canvas.height))
        return false;
    put_frame(&plot, canvas,
              report->is_simulated ? "SIMULATED time of one read" : "time of one read",
              "share of reads");
    put_bucket_scale(plot.script, report);
    frd_canvas_key(&plot, canvas, names, count, true);
    for (size_t i = 0; i < count; i++) {
        fprintf(plot.script, "$h%zu << END\n", i);
        for (size_t b = 0; b < FRD_BUCKETS; b++)
            fprintf(plot.script, "%zu.5 %f\n", b, percent[i][b]);
        fputs("END\n", plot.script);
    }

    fputs("plot ", plot.script);
    for (size_t i = 0; i < count; i++)
        fprintf(plot.script,
                "%s$h%zu with lines ls %zu lw 1.3, $h%zu using 1:($2 >= 2 ? $2 : -9) with points "
                "ls %zu ps 0.6",
                i > 0 ? ", " : "", i, i + 1, i, i + 1);
    fputc('\n', plot.script);
    return frd_plot_finish(&plot, out, "Histograms of the reads' times");
}
