#include "tools/report/output/table.h"

#include <math.h>

#include "tools/report/results/stages.h"
#include "tools/report/results/words.h"

bool frd_table_has_sections(const struct frd_report *report)
{
    return report->row_count > report->cell_count;
}

const char *frd_table_section(struct frd_report *report, const struct frd_cell *row)
{
    return row->section_name != NULL ? FRD_REPORT_TEXT(report, "[%s]", row->section_name) : "";
}

const char *frd_cell_status(const struct frd_cell *cell)
{
    enum frd_outcome most = FRD_OUTCOME_OK;
    for (enum frd_outcome each = most; each < FRD_OUTCOME_COUNT && cell->times.count == 0; each++)
        if (cell->outcomes[each] > cell->outcomes[most])
            most = each;
    return frd_outcome_names[most];
}

const char *frd_cell_verdict(const struct frd_cell *cell)
{
    static const char *const words[] = {"", "noise", "faster", "slower"};
    if (cell->is_baseline && cell->times.count > 0)
        return "baseline";
    return words[frd_verdict_of(cell->relative)];
}

/* The latencies that --latency names take the place of the reads'. */
static bool has_figure(const struct frd_report *report, enum frd_table_width width, size_t row)
{
    const struct frd_figure *const figure = &frd_figures[row];
    const enum frd_timed chosen = report->options.latency;
    const bool is_latency = figure->timed != FRD_TIMED_NOTHING;

    if (figure->formats == FRD_IN_NO_TABLE)
        return false;
    if (width >= FRD_TABLE_TIMES)
        return is_latency == (width == FRD_TABLE_LATENCIES) && report->has_figure[row];
    if (is_latency && chosen > FRD_TIMED_READ)
        return figure->timed == chosen && width != FRD_TABLE_LOADED;
    if (figure->formats == FRD_IN_ALL_IF_MEASURED)
        return report->has_figure[row] && width != FRD_TABLE_NARROW;
    return width != FRD_TABLE_LOADED &&
           figure->formats <= (width == FRD_TABLE_WIDE ? FRD_IN_WIDE_TABLES : FRD_IN_ALL_FORMATS);
}

bool frd_table_has(const struct frd_report *report, enum frd_table_width width, size_t column)
{
    if (column >= FRD_TABLE_FIRST_FIGURE)
        return column - FRD_TABLE_FIRST_FIGURE < frd_figure_count &&
               has_figure(report, width, column - FRD_TABLE_FIRST_FIGURE);
    if (width == FRD_TABLE_LATENCIES || width == FRD_TABLE_LOADED)
        return false;
    return column < FRD_TABLE_RELATIVE ||
           (report->baseline_name != NULL &&
            (width != FRD_TABLE_NARROW || column == FRD_TABLE_RELATIVE));
}

const char *frd_table_heading(size_t column)
{
    static const char *const headings[FRD_TABLE_FIRST_FIGURE] = {
        "n", "median", "interval", "relative", "its interval", "verdict",
    };
    return column < FRD_TABLE_FIRST_FIGURE ? headings[column]
                                           : frd_figures[column - FRD_TABLE_FIRST_FIGURE].heading;
}

struct frd_shown frd_table_entry(const struct frd_cell *cell, size_t column)
{
    const bool ran = cell->times.count > 0;
    switch (column) {
    case FRD_TABLE_RUNS:
        return frd_show_count(cell->times.count);
    case FRD_TABLE_MEDIAN:
        return ran ? frd_show_time(cell->time.value) : frd_show_word(frd_cell_status(cell));
    case FRD_TABLE_INTERVAL:
        return frd_show_time_interval(cell->time.value, cell->time.low, cell->time.high);
    case FRD_TABLE_RELATIVE:
        return frd_show_ratio(cell->is_baseline && ran ? 1 : cell->relative.value);
    case FRD_TABLE_RELATIVE_INTERVAL:
        return frd_show_ratio_interval(cell->relative);
    case FRD_TABLE_VERDICT:
        return frd_show_word(frd_cell_verdict(cell));
    default:
        break;
    }
    const size_t row = column - FRD_TABLE_FIRST_FIGURE;
    return frd_figures[row].show(cell->figures[row]);
}

struct frd_shown frd_total_entry(const struct frd_total *total, size_t column)
{
    static const char *const headings[FRD_TOTAL_COLUMNS] = {"hosts", "n",   "reads/s",
                                                            "MiB/s", "p50", "p99"};
    if (total == NULL)
        return frd_show_word(headings[column]);

    struct frd_shown entries[FRD_TOTAL_COLUMNS] = {
        {""},
        frd_show_count(total->run_count),
        frd_show_short(total->reads_per_s),
        frd_show_digits(total->mib_per_s),
        frd_show_time(total->p50_ns),
        frd_show_time(total->p99_ns),
    };
    snprintf(entries[0].text, sizeof entries[0].text, "%u of %u", (unsigned)total->host_count,
             (unsigned)total->all_host_count);
    return entries[column];
}

const char *frd_total_name(struct frd_report *report, const struct frd_total *total)
{
    const char *const name = frd_words_for_cell(
        report, total->cell, (struct frd_dimensions){FRD_KINDS_ALL & ~FRD_KIND_HOST, NULL});
    return name[0] != '\0' ? name : "all";
}
