#include "tools/report/results/table.h"

#include <math.h>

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

const char *frd_figure_heading(enum frd_figure figure)
{
    static const char *const headings[FRD_FIGURE_COUNT] = {
        "n",       "median", "interval", "relative", "its interval",
        "verdict", "MiB/s",  "p50",      "p99",      "CPU",
    };
    return headings[figure];
}

bool frd_figure_applies(const struct frd_report *report, enum frd_figure figure)
{
    return report->baseline_name != NULL || figure < FRD_FIGURE_RELATIVE ||
           figure > FRD_FIGURE_VERDICT;
}

struct frd_shown frd_show_figure(const struct frd_cell *cell, enum frd_figure figure)
{
    const bool ran = cell->times.count > 0;
    switch (figure) {
    case FRD_FIGURE_RUNS:
        return frd_show_count(cell->times.count);
    case FRD_FIGURE_MEDIAN:
        return ran ? frd_show_time(cell->time.value) : frd_show_word(frd_cell_status(cell));
    case FRD_FIGURE_INTERVAL:
        return frd_show_time_interval(cell->time.value, cell->time.low, cell->time.high);
    case FRD_FIGURE_RELATIVE:
        return frd_show_ratio(cell->is_baseline && ran ? 1 : cell->relative.value);
    case FRD_FIGURE_VERDICT:
        return frd_show_word(frd_cell_verdict(cell));
    case FRD_FIGURE_RELATIVE_INTERVAL:
        return frd_show_ratio_interval(cell->relative);
    case FRD_FIGURE_RATE:
        return frd_show_digits(cell->mib_per_s);
    case FRD_FIGURE_P50:
        return frd_show_time(cell->p50_ns);
    case FRD_FIGURE_P99:
        return frd_show_time(cell->p99_ns);
    case FRD_FIGURE_CPU:
    case FRD_FIGURE_COUNT:
        break;
    }
    return frd_show_time(cell->cpu_ns);
}
