/* The findings: what got slower or faster than its baseline. */
#include <math.h>

#include "tools/report/results/stages.h"
#include "tools/report/results/words.h"

static const char *prefix(struct frd_report *report, const char *name)
{
    return name[0] != '\0' ? FRD_REPORT_TEXT(report, "%s: ", name) : "";
}

const char *frd_report_count_verdicts(struct frd_report *report)
{
    size_t counts[FRD_VERDICT_SLOWER + 1] = {0};
    for (size_t i = 0; i < report->cell_count; i++)
        if (!isnan(report->cells[i].relative.value))
            counts[frd_verdict_of(report->cells[i].relative)]++;

    static const char *const words[] = {"with too few repeats to tell", "within the noise",
                                        "faster", "slower"};
    const char *list = "";
    for (size_t i = FRD_COUNT_OF(words); i-- > 0;)
        if (counts[i] > 0)
            list = frd_report_join(report, list, ", ",
                                   FRD_REPORT_TEXT(report, "%zu %s", counts[i], words[i]));
    return list[0] != '\0' ? list : "none can be compared";
}

static void mention_caches(struct frd_report *report)
{
    size_t unlike = 0;
    for (size_t i = 0; i < report->cell_count; i++)
        unlike += report->cells[i].cache_differs;
    if (unlike > 0)
        frd_set_format(&report->findings,
                       "No verdict for %zu cell%s whose baseline found the cache in another state. "
                       "To start every run alike, pass --cache cold or --cache warm.",
                       unlike, unlike == 1 ? "" : "s");
}

static void ask_for_runs(struct frd_report *report)
{
    size_t alone = 0, needed = FRD_REPEATS_FOR_INTERVAL;
    for (size_t i = 0; i < report->cell_count; i++)
        alone += frd_cell_is_judged_alone(report, &report->cells[i]);
    if (alone == 0)
        return;

    while (!frd_enough_among(needed, needed, report->compared_count))
        needed++;
    frd_set_format(&report->findings,
                   "Allowing for the number of cells, %zu, needs %zu runs on each side. %zu %s too "
                   "few and %s judged alone, so a regression there may be luck.",
                   report->compared_count, needed, alone, alone == 1 ? "has" : "have",
                   alone == 1 ? "is" : "are");
}

static void apply_limit(struct frd_report *report)
{
    const double percent = report->options.slower_percent;
    for (const struct frd_cell *cell = report->cells; cell < report->cells + report->cell_count;
         cell++) {
        const char *const name = prefix(report, frd_report_name(report, cell, report->side));
        const char *const why_unchecked = frd_cell_why_unchecked(report, cell);
        if (frd_cell_regressed(report, cell))
            frd_set_format(&report->findings, "REGRESSION: %s%s; the limit is %g%%.", name,
                           frd_words_for_loss(report, cell->measure, cell->relative), percent);
        else if (why_unchecked != NULL)
            frd_set_format(&report->findings, "Not judged: %s%s.", name, why_unchecked);
        else if (cell->relative.value > (100 + percent) / 100)
            frd_set_format(&report->findings,
                           "Over the limit, but within the noise%s: %s%s. More repeats would tell.",
                           frd_verdict_of(cell->relative) == FRD_VERDICT_SLOWER
                               ? FRD_REPORT_TEXT(report, " of %zu cells", report->compared_count)
                               : "",
                           name, frd_words_for_loss(report, cell->measure, cell->relative));
    }
    ask_for_runs(report);
}

/* The answer has the count of verdicts against plain reading, and against an earlier file. */
void frd_report_findings(struct frd_report *report)
{
    if (report->baseline_name != NULL && !report->is_by_references && report->side == NULL)
        frd_set_format(&report->findings, "Cells against %s: %s.", report->baseline_name,
                       frd_report_count_verdicts(report));
    mention_caches(report);
    if (!isnan(report->options.slower_percent))
        apply_limit(report);
}
