/* One row for each cell, in plain numbers. Scripts match on the headings, so they never change. */
#include <math.h>
#include <string.h>

#include "tools/report/output/formats.h"
#include "tools/report/output/table.h"
#include "tools/report/render/escape.h"
#include "tools/report/results/stages.h"

static const char *const time_headings[] = {
    "status",     "runs",     "left_out",     "per",           "median_ns", "low_ns", "high_ns",
    "confidence", "relative", "relative_low", "relative_high", "verdict",   "enough",
};

static const char *const answer_headings[] = {"answer", "gain", "gain_low", "gain_high"};

static const char *const total_headings[] = {
    "fleet_hosts",     "fleet_runs",   "fleet_reads_per_s",
    "fleet_mib_per_s", "fleet_p50_ns", "fleet_p99_ns",
};

/* Figures that every file has come first, so that their columns stay where they are. */
enum presence {
    ALWAYS,
    IF_MEASURED,
};

static bool has_column(const struct frd_report *report, size_t row, enum presence presence)
{
    const enum frd_figure_formats formats = frd_figures[row].formats;
    if (formats == FRD_IN_ALL_IF_MEASURED || formats == FRD_IN_DETAIL)
        return presence == IF_MEASURED && report->has_figure[row];
    return presence == ALWAYS && formats != FRD_IN_NO_TABLE;
}

static void add_figure_headings(struct frd_set *headings, const struct frd_report *report,
                                enum presence presence)
{
    for (size_t i = 0; i < frd_figure_count; i++)
        if (has_column(report, i, presence))
            frd_set_add_text(headings, frd_figures[i].csv_heading);
}

static void add_headings(struct frd_set *headings, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        frd_set_add_text(headings, names[i]);
}

/* The columns that say which cell a row is. */
struct keys {
    const struct frd_column *columns[FRD_FIELD_LIMIT];
    size_t count;
    bool has_section;
};

/* CSV has no sentences, so a follower needs a column unless the options imply it. */
static struct keys choose_keys(const struct frd_report *report)
{
    struct keys keys = {.has_section = report->options.section_rows == FRD_SECTIONS_ALWAYS ||
                                       frd_table_has_sections(report)};
    for (size_t i = 0; i < report->dimension_count; i++)
        keys.columns[keys.count++] = report->dimensions[i];
    for (size_t i = 0; i < report->column_count; i++) {
        const struct frd_column *const column = &report->columns[i];
        if (column->role == FRD_ROLE_FOLLOWER &&
            (column->swept || column->origin == FRD_ORIGIN_WORKLOAD ||
             column->origin == FRD_ORIGIN_CACHE))
            keys.columns[keys.count++] = column;
    }
    return keys;
}

/* The column's name or, if that is taken, one such as "label.status". */
static const char *free_heading(struct frd_report *report, struct frd_set *taken,
                                const struct frd_column *column)
{
    const char *const origin =
        column->origin == FRD_ORIGIN_LABEL                                          ? "label"
        : column->origin == FRD_ORIGIN_HOST || column->origin == FRD_ORIGIN_MACHINE ? "host"
                                                                                    : "param";
    const char *heading = column->name;
    if (column->origin == FRD_ORIGIN_SIDE || column->origin == FRD_ORIGIN_SIMULATED)
        return heading;
    for (uint32_t unused; frd_set_find(taken, heading, strlen(heading), &unused);)
        heading = FRD_REPORT_TEXT(report, "%s.%s", origin, heading);
    frd_set_add_text(taken, heading);
    return heading;
}

static void put_headings(FILE *out, struct frd_report *report, const struct keys *keys)
{
    struct frd_set taken = {0};
    if (keys->has_section)
        frd_set_add_text(&taken, "section");
    add_headings(&taken, time_headings, FRD_COUNT_OF(time_headings));
    add_figure_headings(&taken, report, ALWAYS);
    add_headings(&taken, answer_headings, FRD_COUNT_OF(answer_headings));
    if (report->options.metric != FRD_METRIC_TIME)
        frd_set_add_text(&taken, "metric");
    if (report->total_count > 0)
        add_headings(&taken, total_headings, FRD_COUNT_OF(total_headings));
    add_figure_headings(&taken, report, IF_MEASURED);
    frd_set_add_text(&taken, "warnings");
    const uint32_t fixed_count = taken.count;
    frd_set_add_text(&taken, "simulated");
    if (report->side != NULL)
        frd_set_add_text(&taken, report->side->name);

    fputs(report->is_simulated ? "simulated," : "", out);
    for (size_t i = 0; i < keys->count; i++) {
        frd_put_csv(out, free_heading(report, &taken, keys->columns[i]));
        fputc(',', out);
    }
    for (uint32_t i = 0; i < fixed_count; i++)
        fprintf(out, "%s%c", (const char *)frd_set_get(&taken, i),
                i + 1 < fixed_count ? ',' : '\n');
    frd_set_free(&taken);
}

static void put_numbers(FILE *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!isnan(numbers[i]))
            fprintf(out, numbers[i] >= 1e6 ? "%.0f" : "%.7g", numbers[i]);
        fputc(',', out);
    }
}

static void put_figures(FILE *out, const struct frd_report *report, const struct frd_cell *cell,
                        enum presence presence)
{
    for (size_t i = 0; i < frd_figure_count; i++)
        if (has_column(report, i, presence))
            put_numbers(out, &cell->figures[i], 1);
}

static void put_answer(FILE *out, const struct frd_cell *cell)
{
    const struct frd_decision *const decision = cell->decision;
    const struct frd_estimate gain = decision != NULL && decision->reference_is_plain
                                         ? cell->gain
                                         : (struct frd_estimate){NAN, NAN, NAN};
    fprintf(out, "%s,",
            decision != NULL && cell == decision->chosen ? "use"
            : cell->is_as_good                           ? "as_good"
                                                         : "");
    put_numbers(out, (double[]){gain.value, gain.low, gain.high}, 3);
}

static void put_total(FILE *out, const struct frd_total *total)
{
    if (total != NULL)
        put_numbers(out,
                    (double[]){(double)total->host_count, (double)total->run_count,
                               total->reads_per_s, total->mib_per_s, total->p50_ns, total->p99_ns},
                    FRD_COUNT_OF(total_headings));
    for (size_t i = 0; i < FRD_COUNT_OF(total_headings) && total == NULL; i++)
        fputc(',', out);
}

static void put_cell(FILE *out, const struct frd_report *report, const struct frd_cell *cell)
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
    put_figures(out, report, cell, ALWAYS);
    put_answer(out, cell);
    if (cell->measure != NULL)
        fprintf(out, "%s,", cell->measure->csv_heading);
    if (report->total_count > 0)
        put_total(out, cell->total);
    put_figures(out, report, cell, IF_MEASURED);
    frd_put_csv(out, cell->footnote_kinds);
    fputc('\n', out);
}

void frd_report_csv(FILE *out, struct frd_report *report)
{
    const struct keys keys = choose_keys(report);
    put_headings(out, report, &keys);

    for (size_t r = 0; r < report->row_count; r++) {
        const struct frd_cell *const row = report->rows[r];
        /* A row must say that it is simulated, even when all are. */
        fputs(report->is_simulated ? "true," : "", out);
        for (size_t i = 0; i < keys.count; i++) {
            if (keys.columns[i]->values[row->setup] != FRD_ABSENT)
                frd_put_csv(out, frd_report_value(report, keys.columns[i], row->setup));
            fputc(',', out);
        }
        if (keys.has_section) {
            frd_put_csv(out, row->section_name != NULL ? row->section_name : "");
            fputc(',', out);
        }
        put_cell(out, report, row);
    }
}
