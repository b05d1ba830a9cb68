/* The findings: which distance is enough, and what got slower. */
#include <math.h>
#include <stdlib.h>

#include "tools/report/results/stages.h"
#include "tools/report/results/table.h"

static const char *prefix(struct frd_report *report, const char *name)
{
    return name[0] != '\0' ? FRD_REPORT_TEXT(report, "%s: ", name) : "";
}

/* "1.31 times (1.20-1.44)" */
static const char *times(struct frd_report *report, struct frd_estimate ratio)
{
    if (isnan(ratio.low))
        return FRD_REPORT_TEXT(report, "%s times", frd_show_ratio(ratio.value).text);
    return FRD_REPORT_TEXT(report, "%s times (%s)", frd_show_ratio(ratio.value).text,
                           frd_show_ratio_interval(ratio).text);
}

/* The first candidate that these runs cannot tell from the best, or `count`. */
static size_t first_rival(const struct frd_sample *samples, size_t count, size_t best)
{
    size_t i = 0;
    while (i < count &&
           (i == best || frd_verdict_of(frd_ratio(samples[i], samples[best])) != FRD_VERDICT_NOISE))
        i++;
    return i;
}

/* What can be claimed for the lowest median, when no smaller distance is as good. */
static const char *claim_for_best(struct frd_report *report, const struct frd_sample *samples,
                                  struct frd_cell *const *cells, size_t count, size_t best)
{
    const size_t rival = first_rival(samples, count, best);
    if (rival < best)
        return FRD_REPORT_TEXT(report,
                               "has the lowest median. Distance %s takes %s as long, which is "
                               "within the noise; more repeats would tell",
                               frd_report_value(report, report->axis, cells[rival]->setup),
                               times(report, frd_ratio(samples[rival], samples[best])));
    return FRD_REPORT_TEXT(report, "%s%s", rival == count ? "is the best" : "has the lowest median",
                           best == 0 ? "" : ", and every smaller one is slower");
}

static bool have_unlike_caches(const struct frd_report *report, struct frd_cell *const *cells,
                               size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (frd_caches_differ(report, cells[i - 1], cells[i]))
            return true;
    return false;
}

static void choose_distance(struct frd_report *report, const struct frd_series *series,
                            struct frd_sample *samples, struct frd_cell **cells)
{
    size_t count = 0;
    bool too_few = false;
    for (size_t i = 0; i < series->cell_count; i++) {
        if (series->cells[i]->times.count == 0)
            continue;
        too_few |= series->cells[i]->times.count < FRD_REPEATS_FOR_INTERVAL;
        cells[count] = series->cells[i];
        samples[count++] = series->cells[i]->times;
    }
    if (count < 2)
        return;

    const char *const name = prefix(report, series->name);
    if (have_unlike_caches(report, cells, count)) {
        frd_set_format(
            &report->advice,
            "%sno distance is chosen, because the runs found the cache in different states.", name);
        return;
    }

    if (cells[0]->has_rate) {
        frd_set_format(&report->advice,
                       "%sno distance is chosen, because --rate sets the time of every run that "
                       "keeps up. Compare the response times.",
                       name);
        return;
    }

    const struct frd_choice choice = frd_choose(samples, count);
    const char *const best = frd_report_value(report, report->axis, cells[choice.best]->setup);
    const char *const enough = frd_report_value(report, report->axis, cells[choice.enough]->setup);
    cells[choice.enough]->is_enough = !too_few;
    if (too_few)
        frd_set_format(
            &report->advice,
            "%sdistance %s has the lowest median, but there are too few repeats to choose.", name,
            best);
    else if (choice.enough == choice.best)
        frd_set_format(&report->advice, "%sdistance %s %s.", name, best,
                       claim_for_best(report, samples, cells, count, choice.best));
    else
        frd_set_format(
            &report->advice,
            "%sdistance %s is the smallest that is as good as the best. It takes %s as long as %s.",
            name, enough, times(report, choice.ratio), best);
}

static void choose_distances(struct frd_report *report)
{
    struct frd_sample *const samples =
        frd_report_allocate(report, report->cell_count, sizeof *samples);
    struct frd_cell **const cells = frd_report_allocate(report, report->cell_count, sizeof *cells);
    for (size_t i = 0; i < report->series_count && !report->out_of_memory; i++)
        choose_distance(report, &report->series[i], samples, cells);
    free(samples);
    free(cells);
}

static void count_verdicts(struct frd_report *report)
{
    size_t counts[FRD_VERDICT_SLOWER + 1] = {0};
    size_t unlike = 0;
    for (size_t i = 0; i < report->cell_count; i++) {
        unlike += report->cells[i].cache_differs;
        if (!isnan(report->cells[i].relative.value))
            counts[frd_verdict_of(report->cells[i].relative)]++;
    }

    static const char *const words[] = {"with too few repeats to tell", "within the noise",
                                        "faster", "slower"};
    const char *list = "";
    for (size_t i = FRD_COUNT_OF(words); i-- > 0;)
        if (counts[i] > 0)
            list = frd_report_join(report, list, ", ",
                                   FRD_REPORT_TEXT(report, "%zu %s", counts[i], words[i]));
    frd_set_format(&report->findings, "Cells against %s: %s.", report->baseline_name,
                   list[0] != '\0' ? list : "none can be compared");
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
            frd_set_format(&report->findings, "REGRESSION: %stakes %s as long; the limit is %g%%.",
                           name, times(report, cell->relative), percent);
        else if (why_unchecked != NULL)
            frd_set_format(&report->findings, "Not judged: %s%s.", name, why_unchecked);
        else if (cell->relative.value > (100 + percent) / 100)
            frd_set_format(
                &report->findings,
                "Over the limit, but within the noise%s: %stakes %s as long. More repeats "
                "would tell.",
                frd_verdict_of(cell->relative) == FRD_VERDICT_SLOWER
                    ? FRD_REPORT_TEXT(report, " of %zu cells", report->compared_count)
                    : "",
                name, times(report, cell->relative));
    }
    ask_for_runs(report);
}

void frd_report_findings(struct frd_report *report)
{
    if (report->baseline_name != NULL)
        count_verdicts(report);
    if (!isnan(report->options.slower_percent))
        apply_limit(report);
    if (frd_column_is_distance(report->axis))
        choose_distances(report);
}
