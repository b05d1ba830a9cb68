#include "tools/report/results/table.h"

#include <math.h>

#include "tools/report/results/stages.h"

struct frd_shown frd_show_ratio(double ratio)
{
    struct frd_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.2g", ratio);
    return ratio < 0.01 ? shown : frd_show_digits(ratio);
}

struct frd_shown frd_show_ratio_interval(struct frd_estimate ratio)
{
    struct frd_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.15s-%.15s", frd_show_ratio(ratio.low).text,
             frd_show_ratio(ratio.high).text);
    return isnan(ratio.low) ? frd_show_word("-") : shown;
}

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

bool frd_table_has(const struct frd_report *report, enum frd_table_width width, size_t column)
{
    const bool is_wide = width == FRD_TABLE_WIDE;
    if (column < FRD_TABLE_RELATIVE)
        return true;
    if (column < FRD_TABLE_FIRST_FIGURE)
        return report->baseline_name != NULL && (is_wide || column == FRD_TABLE_RELATIVE);

    const size_t row = column - FRD_TABLE_FIRST_FIGURE;
    return row < frd_figure_count && report->shows_figure[row] &&
           frd_figures[row].formats <= (is_wide ? FRD_IN_WIDE_TABLES : FRD_IN_ALL_FORMATS);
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
