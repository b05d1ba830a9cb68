/* One row for each cell, in plain numbers. Scripts match on the headings, so they never change. */
#include <math.h>

#include "tools/report/render/escape.h"
#include "tools/report/results/formats.h"
#include "tools/report/results/table.h"

static void put_headings(FILE *out)
{
    fputs("status,runs,left_out,per,median_ns,low_ns,high_ns,confidence,relative,relative_low,"
          "relative_high,verdict,enough,",
          out);
    for (size_t i = 0; i < frd_figure_count; i++)
        fprintf(out, "%s,", frd_figures[i].csv_heading);
    fputs("warnings\n", out);
}

static void put_numbers(FILE *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!isnan(numbers[i]))
            fprintf(out, numbers[i] >= 1e6 ? "%.0f" : "%.7g", numbers[i]);
        fputc(',', out);
    }
}

static void put_figures(FILE *out, const struct frd_report *report, const struct frd_cell *cell)
{
    static const char *const units[] = {"run", "access", "MiB"};
    const double estimates[] = {
        cell->time.value,
        cell->time.low,
        cell->time.high,
        frd_median_confidence(cell->times.count),
        cell->is_baseline && cell->times.count > 0 ? 1 : cell->relative.value,
        cell->relative.low,
        cell->relative.high,
    };

    fprintf(out, "%s,%zu,%zu,%s,", frd_cell_status(cell), cell->times.count,
            cell->run_count - cell->times.count, units[report->basis]);
    put_numbers(out, estimates, FRD_COUNT_OF(estimates));
    fprintf(out, "%s,%s,", frd_cell_verdict(cell), cell->is_enough ? "yes" : "");
    put_numbers(out, cell->figures, frd_figure_count);
    frd_put_csv(out, cell->footnote_kinds);
    fputc('\n', out);
}

void frd_report_csv(FILE *out, const struct frd_report *report)
{
    /* A row must say that it is simulated, even when all are. */
    fputs(report->is_simulated ? "simulated," : "", out);
    for (size_t d = 0; d < report->dimension_count; d++) {
        frd_put_csv(out, report->dimensions[d]->name);
        fputc(',', out);
    }
    put_headings(out);

    for (const struct frd_cell *cell = report->cells; cell < report->cells + report->cell_count;
         cell++) {
        fputs(report->is_simulated ? "true," : "", out);
        for (size_t d = 0; d < report->dimension_count; d++) {
            if (report->dimensions[d]->values[cell->setup] != FRD_ABSENT)
                frd_put_csv(out, frd_report_value(report, report->dimensions[d], cell->setup));
            fputc(',', out);
        }
        put_figures(out, report, cell);
    }
}
