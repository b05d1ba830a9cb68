/* The page: findings first, then the pictures, and then every figure. */
#include <math.h>

#include "tools/report/render/escape.h"
#include "tools/report/render/page.h"
#include "tools/report/results/formats.h"
#include "tools/report/results/plots.h"
#include "tools/report/results/stages.h"
#include "tools/report/results/table.h"

enum {
    WIDE_PX = 960,
    NARROW_PX = 360,
    HISTOGRAM_PX = 460,
    SVG_PX = 760,
    /* Each picture is a run of gnuplot, and nobody looks at more. */
    TIME_PLOT_LIMIT = 8,
    HISTOGRAM_LIMIT = 24,
    MATRIX_COLUMN_LIMIT = 64,
};

static const char style[] =
    ".findings { padding: .6rem 1rem; margin: 1rem 0; list-style: none; background: #f3f6f9;\n"
    "  border-radius: 6px }\n"
    ".footnotes { padding: 0; list-style: none; font-size: .93rem }\n"
    ".advice { font-size: .93rem }\n"
    ".matrix { border-collapse: separate; border-spacing: 2px }\n"
    ".matrix td, .matrix thead th { min-width: 3.2rem; text-align: center }\n"
    ".matrix td { padding: .4rem .5rem; border-radius: 3px; background: #f0f1f3 }\n"
    ".matrix th:first-child { position: sticky; left: 0; min-width: 7.5rem; padding-left: 0;\n"
    "  background: #fff; text-align: left; white-space: normal; font-weight: 400 }\n"
    ".matrix td.none { background: none; color: #57606a }\n"
    ".matrix .faster1 { background: #e0f3e4 } .matrix .slower1 { background: #fde5e2 }\n"
    ".matrix .faster2 { background: #b4e0bd } .matrix .slower2 { background: #f8bfb8 }\n"
    ".matrix .faster3 { background: #7fc88f } .matrix .slower3 { background: #f09389 }\n"
    ".matrix .enough { font-weight: 700; box-shadow: inset 0 0 0 2px #1c2127 }\n"
    "@media (max-width: 660px) { .matrix { font-size: .75rem; line-height: 1.25 }\n"
    "  .matrix td, .matrix thead th { min-width: 0; padding: .4rem .25rem }\n"
    "  .matrix th:first-child { min-width: 5.5rem; padding-right: .2rem } }\n"
    ".histograms { display: flex; flex-wrap: wrap; gap: 0 2rem }\n"
    ".histograms figure { max-width: min(100%, 460px) }\n"
    /* A table of many dimensions takes the page's margins too, before it has to scroll. */
    ".broad { position: relative; left: 50%; transform: translateX(-50%); width: max-content;\n"
    "  min-width: 100%; max-width: calc(100vw - 3rem) }\n"
    ".figures { width: 100% }\n"
    ".figures th, .figures td { padding: .25rem .35rem }\n"
    ".figures tbody tr:hover { background: #f3f6f9 }\n"
    ".figures .first { border-top: 1px solid #d8dce1 }\n"
    ".figures .key { text-align: left }\n"
    ".figures .enough { font-weight: 700 }\n";

static void put_time_plots(FILE *out, struct frd_report *report, struct frd_gnuplot *gnuplot)
{
    const struct frd_series *series[FRD_PLOT_STYLES];
    size_t next = 0, count;

    for (int i = 0; i < TIME_PLOT_LIMIT && (count = frd_next_series(report, &next, series)); i++) {
        if (i == 0) {
            frd_page_element(out, "h2",
                             report->axis == NULL
                                 ? "Time"
                                 : FRD_REPORT_TEXT(report, "Time against %s", report->axis->name));
            fprintf(out, "<p class=\"quiet\">Medians, with their intervals.%s</p>\n",
                    frd_column_is_distance(report->axis)
                        ? " A ring marks the smallest distance that is as good as the best."
                        : "");
        }
        fputs("<figure><div class=\"wide\">\n", out);
        frd_plot_times(out, gnuplot, report, series, count, WIDE_PX);
        fputs("</div><div class=\"narrow\">\n", out);
        frd_plot_times(out, gnuplot, report, series, count, NARROW_PX);
        fputs("</div></figure>\n", out);
    }
    if (next < report->series_count)
        fprintf(out, "<p class=\"notice\">Only the first %d series are drawn.</p>\n",
                TIME_PLOT_LIMIT * FRD_PLOT_STYLES);
}

static void put_histograms(FILE *out, const struct frd_report *report, struct frd_gnuplot *gnuplot)
{
    size_t count = 0;
    for (size_t i = 0; i < report->series_count; i++) {
        const size_t available = frd_series_histograms(report, &report->series[i]);
        if (available == 0 || ++count > HISTOGRAM_LIMIT)
            continue;
        if (count == 1) {
            fputs("<h2>Time of single reads</h2>\n<p class=\"quiet\">Histograms of all runs, in "
                  "buckets that double",
                  out);
            fputs(report->axis != NULL ? ", with a line for each value of " : "", out);
            frd_put_xml(out, report->axis != NULL ? report->axis->name : "");
            fputs(". An asynchronous read is timed from submission to reaping.</p>\n"
                  "<div class=\"histograms\">\n",
                  out);
        }
        fputs("<figure><figcaption>", out);
        frd_put_xml(out, report->series[i].name);
        if (available > FRD_PLOT_STYLES)
            fprintf(out, " (%d of %zu cells)", FRD_PLOT_STYLES, available);
        fputs("</figcaption>\n", out);
        frd_plot_histograms(out, gnuplot, report, &report->series[i], HISTOGRAM_PX);
        fputs("</figure>\n", out);
    }
    fputs(count > 0 ? "</div>\n" : "", out);
    if (count > HISTOGRAM_LIMIT)
        fprintf(out, "<p class=\"notice\">Only the first %d series are drawn.</p>\n",
                HISTOGRAM_LIMIT);
}

/* The sign says all that the colour does. */
static void put_tile(FILE *out, const struct frd_cell *cell)
{
    static const char *const signs[] = {"? ", "≈ ", "▼ ", "▲ "};
    const double ratio = cell->relative.value;
    if (cell->times.count == 0 || (!cell->is_baseline && isnan(ratio))) {
        fprintf(out, "<td class=\"none\">%s</td>",
                cell->times.count == 0 ? frd_cell_status(cell)
                : cell->cache_differs  ? "other cache"
                                       : "no baseline");
        return;
    }

    const double factor = fmax(ratio, 1 / ratio);
    fprintf(out, "<td class=\"%s%d%s\" title=\"%s\">%s%s</td>", frd_cell_verdict(cell),
            1 + (factor >= 1.5) + (factor >= 3), cell->is_enough ? " enough" : "",
            frd_table_entry(cell, FRD_TABLE_MEDIAN).text,
            cell->is_baseline ? "" : signs[frd_verdict_of(cell->relative)],
            cell->is_baseline ? "baseline" : frd_show_ratio(ratio).text);
}

static void put_matrix_row(FILE *out, const struct frd_report *report,
                           const struct frd_series *series)
{
    bool all_baselines = true;
    for (size_t i = 0; i < series->cell_count; i++)
        all_baselines &= series->cells[i]->is_baseline;
    if (all_baselines && report->side != NULL)
        return;

    fputs("<tr>", out);
    frd_page_element(out, "th scope=\"row\"", series->name);
    for (size_t position = 0, i = 0; position < report->position_count; position++) {
        if (i < series->cell_count && series->cells[i]->position == position)
            put_tile(out, series->cells[i++]);
        else
            fputs("<td class=\"none\"></td>", out);
    }
    fputs("</tr>\n", out);
}

static void put_matrix(FILE *out, struct frd_report *report)
{
    frd_page_element(out, "h2",
                     FRD_REPORT_TEXT(report, "Time relative to %s", report->baseline_name));
    if (report->position_count > MATRIX_COLUMN_LIMIT) {
        fputs("<p class=\"notice\">There are too many columns for a matrix.</p>\n", out);
        return;
    }
    fprintf(out,
            "<p class=\"quiet\">▼ faster (green), ▲ slower (red), ≈ within the noise, ? too few "
            "repeats to tell.%s</p>\n<div class=\"scroll\"><table class=\"matrix\">\n<thead><tr>",
            frd_column_is_distance(report->axis)
                ? " A frame marks the smallest distance that is as good as the best."
                : "");
    frd_page_element(out, "th", report->axis->name);
    for (size_t i = 0; i < report->position_count; i++)
        frd_page_element(out, "th scope=\"col\"", frd_report_position(report, i));
    fputs("</tr></thead>\n<tbody>\n", out);
    for (size_t i = 0; i < report->series_count; i++)
        put_matrix_row(out, report, &report->series[i]);
    fputs("</tbody></table></div>\n", out);
}

/* With no cell, the headings. */
static void put_entries(FILE *out, struct frd_report *report, const struct frd_cell *cell)
{
    for (size_t i = 0; i < report->dimension_count; i++)
        frd_page_element(out, cell != NULL ? "td class=\"key\"" : "th class=\"key\"",
                         cell != NULL ? frd_report_value(report, report->dimensions[i], cell->setup)
                                      : report->dimensions[i]->name);
    if (frd_table_has_sections(report))
        frd_page_element(out, cell != NULL ? "td class=\"key\"" : "th class=\"key\"",
                         cell != NULL ? frd_table_section(report, cell) : "section");
    for (size_t column = 0; column < FRD_TABLE_COLUMN_LIMIT; column++)
        if (frd_table_has(report, FRD_TABLE_WIDE, column))
            frd_page_element(out, cell != NULL ? "td" : "th",
                             cell ? frd_table_entry(cell, column).text : frd_table_heading(column));
    if (report->footnotes.count > 0)
        frd_page_element(out, cell != NULL ? "td" : "th", cell != NULL ? cell->marks : "notes");
}

static void put_table(FILE *out, struct frd_report *report)
{
    fputs("<h2>All figures</h2>\n<div class=\"scroll broad\">"
          "<table class=\"figures\">\n<thead><tr>",
          out);
    put_entries(out, report, NULL);
    fputs("</tr></thead>\n<tbody>\n", out);
    for (size_t i = 0; i < report->cell_count; i++) {
        const struct frd_cell *const cell = &report->cells[i];
        const bool first = i == 0 || (report->side != NULL ? cell->baseline != cell - 1
                                                           : cell->series != cell[-1].series);
        fprintf(out, "<tr class=\"%s%s\">", first ? "first" : "", cell->is_enough ? " enough" : "");
        put_entries(out, report, cell);
        for (size_t s = 0; s < cell->section_count; s++) {
            fputs("</tr>\n<tr class=\"quiet\">", out);
            put_entries(out, report, &cell->sections[s]);
        }
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
}

static void put_pictures(FILE *out, struct frd_report *report, struct frd_gnuplot *gnuplot)
{
    if (gnuplot->trouble.status == FRD_OK)
        put_time_plots(out, report, gnuplot);
    frd_page_list(out, &report->advice, "advice");
    if (report->baseline_name != NULL)
        put_matrix(out, report);
    if (gnuplot->trouble.status == FRD_OK)
        put_histograms(out, report, gnuplot);
    frd_page_trouble(out, &gnuplot->trouble);
}

void frd_report_html(FILE *out, struct frd_report *report, struct frd_error *no_plots)
{
    struct frd_gnuplot gnuplot;
    frd_gnuplot_find(&gnuplot);

    frd_page_begin(out, report->options.title, style);
    frd_page_list(out, &report->setting, "quiet");
    frd_page_list(out, &report->findings, "findings");
    if (report->footnotes.count > 0)
        fputs("<p class=\"notice\">Some runs drew warnings or have no result: see the "
              "<a href=\"#notes\">notes</a>.</p>\n",
              out);
    put_pictures(out, report, &gnuplot);
    put_table(out, report);
    fputs("<h2 id=\"notes\">Notes</h2>\n", out);
    frd_page_list(out, &report->footnotes, "footnotes");
    frd_page_list(out, &report->method, "quiet");
    frd_page_end(out);
    frd_error_merge(no_plots, &gnuplot.trouble);
}

bool frd_report_svg(FILE *out, struct frd_report *report, const char *title,
                    struct frd_error *error)
{
    const struct frd_series *series[FRD_PLOT_STYLES];
    struct frd_gnuplot gnuplot;
    size_t next = 0;
    const size_t count = frd_next_series(report, &next, series);

    if (count == 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "no run has a result to draw");
    if (next < report->series_count)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "one picture holds %d series, and there are %zu; choose --format html",
                        FRD_PLOT_STYLES, report->series_count);
    if (frd_gnuplot_find(&gnuplot)) {
        gnuplot.title = title;
        frd_plot_times(out, &gnuplot, report, series, count, SVG_PX);
    }
    frd_error_merge(error, &gnuplot.trouble);
    return error->status == FRD_OK;
}
