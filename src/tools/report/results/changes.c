/* What changed most between two files. */
#include <math.h>

#include "tools/report/results/stages.h"
#include "tools/report/results/words.h"

/* A tail is noisier than a median, so a smaller change in it is not worth a sentence. */
#define NOTABLE_TAIL 2.0

static const char *name_change(struct frd_report *report, const struct frd_cell *cell,
                               const struct frd_figure *measure, struct frd_estimate ratio)
{
    const struct frd_dimensions all_but_side = {FRD_KINDS_ALL, report->side};
    const char *const name = frd_words_for_cell(report, cell, all_but_side);
    return FRD_REPORT_TEXT(report, "%s %s", name[0] != '\0' ? name : "it",
                           frd_words_for_loss(report, measure, ratio));
}

static const char *name_greatest_changes(struct frd_report *report)
{
    const char *text = "";
    const struct frd_cell *greatest[FRD_VERDICT_SLOWER + 1] = {0};
    for (const struct frd_cell *cell = report->cells; cell < report->cells + report->cell_count;
         cell++) {
        const struct frd_cell **const so_far = &greatest[frd_verdict_of(cell->relative)];
        if (*so_far == NULL ||
            fabs(log(cell->relative.value)) > fabs(log((*so_far)->relative.value)))
            *so_far = cell;
    }
    for (enum frd_verdict verdict = FRD_VERDICT_SLOWER; verdict >= FRD_VERDICT_FASTER; verdict--) {
        const struct frd_cell *const cell = greatest[verdict];
        if (cell == NULL)
            continue;
        const bool is_slower = verdict == FRD_VERDICT_SLOWER;
        const bool is_sure = frd_slower_among(is_slower ? cell->times : cell->baseline->times,
                                              is_slower ? cell->baseline->times : cell->times,
                                              report->compared_count);
        text = frd_report_join(
            report, text, " ",
            FRD_REPORT_TEXT(report, "The greatest %s: %s.%s", is_slower ? "loss" : "gain",
                            name_change(report, cell, cell->measure, cell->relative),
                            is_sure ? "" : " Among so many cells, that may be luck."));
    }
    return text;
}

/* The median can stand still while the tail grows. */
static const char *check_tails(struct frd_report *report)
{
    const struct frd_figure *const p99 = frd_figure_percentile(FRD_TIMED_READ, 990);
    const struct frd_cell *worst = NULL;
    struct frd_estimate worst_ratio = {0};
    size_t count = 0;

    for (const struct frd_cell *cell = report->cells; cell < report->cells + report->cell_count;
         cell++) {
        if (isnan(cell->relative.low) || cell->measure == p99)
            continue;
        const struct frd_sample after = frd_cell_sample(report, cell, p99, report->scratch);
        const struct frd_sample before =
            frd_cell_sample(report, cell->baseline, p99, report->scratch + after.count);
        if (after.count == 0 || before.count == 0 || after.sorted[0] <= 0 || before.sorted[0] <= 0)
            continue;
        const struct frd_estimate ratio = frd_ratio(after, before);
        if (!(ratio.low >= NOTABLE_TAIL))
            continue;
        count++;
        if (ratio.value > worst_ratio.value) {
            worst = cell;
            worst_ratio = ratio;
        }
    }
    if (worst == NULL)
        return "";
    return FRD_REPORT_TEXT(report,
                           "The tail has more than doubled in %s: %s. --metric p99 "
                           "judges by it.",
                           frd_show_counted(count, "cell").text,
                           name_change(report, worst, p99, worst_ratio));
}

const char *frd_report_tell_changes(struct frd_report *report)
{
    const char *const medians = name_greatest_changes(report), *const tails = check_tails(report);
    return tails[0] != '\0' ? frd_report_join(report, medians, " ", tails) : medians;
}
