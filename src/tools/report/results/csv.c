/* One row for each cell, in plain numbers. Scripts match on the headings, so they never change. */
#include <math.h>
#include <string.h>

#include "tools/report/render/escape.h"
#include "tools/report/results/formats.h"
#include "tools/report/results/stages.h"
#include "tools/report/results/table.h"

static const char *const time_headings[] = {
    "status",     "runs",     "left_out",     "per",           "median_ns", "low_ns", "high_ns",
    "confidence", "relative", "relative_low", "relative_high", "verdict",   "enough",
};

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
    for (size_t i = 0; i < FRD_COUNT_OF(time_headings); i++)
        frd_set_add_text(&taken, time_headings[i]);
    for (size_t i = 0; i < frd_figure_count; i++)
        if (report->shows_figure[i])
            frd_set_add_text(&taken, frd_figures[i].csv_heading);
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
    for (size_t i = 0; i < frd_figure_count; i++)
        if (report->shows_figure[i])
            put_numbers(out, &cell->figures[i], 1);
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
        put_figures(out, report, row);
    }
}
