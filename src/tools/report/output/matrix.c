#include "tools/report/output/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/sort.h"
#include "tools/report/output/table.h"
#include "tools/report/render/page.h"
#include "tools/report/results/stages.h"
#include "tools/report/results/words.h"

enum {
    COLUMN_LIMIT = 64
};

/* Beating its baseline does not make a cell good: another way of reading may beat both. */
static const char *colour_of(const struct frd_report *report, const struct frd_cell *cell)
{
    static const char *const reds[] = {"slower1", "slower2", "slower3"};
    const enum frd_verdict verdict = frd_verdict_of(cell->relative);

    if (verdict == FRD_VERDICT_SLOWER)
        return reds[(cell->relative.value >= 1.5) + (cell->relative.value >= 3)];
    if (report->side != NULL)
        return verdict == FRD_VERDICT_FASTER ? "improved" : "";
    return cell->is_as_good ? "good" : "";
}

/* The sign and the type say all that the colour does. */
static void put_tile(FILE *out, const struct frd_report *report, const struct frd_cell *cell)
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

    const bool is_plain = report->is_by_references && cell->decision->reference_is_plain;
    fprintf(out, "<td class=\"%s%s\" title=\"%s\">%s%s</td>", colour_of(report, cell),
            cell == cell->decision->chosen ? " chosen" : "",
            frd_table_entry(cell, FRD_TABLE_MEDIAN).text,
            cell->is_baseline ? "" : signs[frd_verdict_of(cell->relative)],
            !cell->is_baseline ? frd_show_ratio(ratio).text
            : is_plain         ? "plain"
                               : "baseline");
}

static void put_row(FILE *out, struct frd_report *report, const struct frd_series *series)
{
    const struct frd_cell *const first = series->cells[0];
    bool all_baselines = true;
    for (size_t i = 0; i < series->cell_count; i++)
        all_baselines &= series->cells[i]->is_baseline;
    if (all_baselines && report->side != NULL)
        return;

    fputs("<tr>", out);
    frd_page_element(
        out, "th scope=\"row\"",
        frd_words_for_cell(report, first,
                           (struct frd_dimensions){FRD_KINDS_ALL & ~FRD_KIND_SIDE, report->axis}));
    for (size_t position = 0, i = 0; position < report->position_count; position++) {
        if (i < series->cell_count && series->cells[i]->position == position)
            put_tile(out, report, series->cells[i++]);
        else
            fputs("<td class=\"none\"></td>", out);
    }
    fputs("</tr>\n", out);
}

static int workload_order(const void *left, const void *right, void *report)
{
    const struct frd_series *const a = left, *const b = right;
    const struct frd_dimensions workload = {FRD_KINDS_WORKLOAD,
                                            ((const struct frd_report *)report)->axis};
    const int order = frd_cell_order(report, a->cells[0], b->cells[0], workload);
    return order != 0 ? order : (a->cells > b->cells) - (a->cells < b->cells);
}

/* The ways of reading one workload stand together. */
static void put_rows(FILE *out, struct frd_report *report)
{
    struct frd_series *const series =
        frd_report_allocate(report, report->series_count, sizeof *series);
    if (series == NULL)
        return;
    memcpy(series, report->series, report->series_count * sizeof *series);
    frd_sort(series, report->series_count, sizeof *series, workload_order, report);
    for (size_t i = 0; i < report->series_count; i++)
        put_row(out, report, &series[i]);
    free(series);
}

void frd_report_matrix(FILE *out, struct frd_report *report)
{
    if (report->baseline_name == NULL)
        return;
    frd_page_element(out, "h2",
                     FRD_REPORT_TEXT(report, "%s, relative to %s",
                                     frd_capitalised(report, frd_words_for_measures(report)),
                                     report->baseline_name));
    if (report->position_count > COLUMN_LIMIT) {
        fputs("<p class=\"notice\">There are too many columns for a matrix.</p>\n", out);
        return;
    }

    fprintf(out,
            "<p class=\"quiet\">▼ faster%s, ▲ slower (red), ≈ within the noise, ? too few repeats "
            "to tell. %sA frame marks the way to use.</p>\n"
            "<div class=\"scroll\"><table class=\"matrix\">\n<thead><tr>",
            report->side != NULL ? " (blue)" : "",
            report->side != NULL ? "" : "Bold on green is as good as the best. ");
    frd_page_element(out, "th", frd_words_for_column(report, report->axis));
    for (size_t i = 0; i < report->position_count; i++)
        frd_page_element(out, "th scope=\"col\"",
                         frd_words_for_value(report, report->axis, report->positions[i]));
    fputs("</tr></thead>\n<tbody>\n", out);
    put_rows(out, report);
    fputs("</tbody></table></div>\n", out);
}
