/* --fail-slower: which cells regressed, and which cannot be judged. */
#include <math.h>

#include "tools/report/results/stages.h"

bool frd_cell_is_judged_alone(const struct frd_report *report, const struct frd_cell *cell)
{
    return frd_verdict_of(cell->relative) != FRD_VERDICT_UNKNOWN &&
           !frd_enough_among(cell->times.count, cell->baseline->times.count,
                             report->compared_count);
}

bool frd_cell_regressed(const struct frd_report *report, const struct frd_cell *cell)
{
    return frd_verdict_of(cell->relative) == FRD_VERDICT_SLOWER &&
           cell->relative.value > (100 + report->options.slower_percent) / 100 &&
           (frd_cell_is_judged_alone(report, cell) ||
            frd_slower_among(cell->times, cell->baseline->times, report->compared_count));
}

const char *frd_cell_why_unchecked(const struct frd_report *report, const struct frd_cell *cell)
{
    const bool ran = cell->times.count > 0;
    if (cell->is_baseline && report->side != NULL) {
        /* The side is the last dimension, so the cell after a "before" is its "after". */
        const bool paired =
            cell + 1 < report->cells + report->cell_count && cell[1].baseline == cell;
        return ran && !paired ? "it was not run again" : NULL;
    }
    if (cell->outcomes[FRD_OUTCOME_FAILED] > 0)
        return ran ? "some of its runs failed" : "its runs failed, so it has no result";
    if (cell->baseline != NULL && (cell->lacks_measure || cell->baseline->lacks_measure))
        return "some of its runs, or of its baseline's, have no figure for --metric";
    if (cell->baseline == NULL || cell->baseline->times.count == 0)
        return NULL;
    if (!ran)
        return "it has no result";
    if (cell->outcomes[FRD_OUTCOME_SKIPPED] > 0)
        return "some of its runs were skipped";
    if (cell->cache_differs)
        return "it and its baseline found the cache in different states";
    if (cell->measure != cell->baseline->measure)
        return "only one of it and its baseline had a rate; choose the times with --latency";
    if (cell->has_rate && cell->measure == NULL && !frd_cell_regressed(report, cell))
        return "--rate sets its time; --metric p99 goes by response times";
    return isnan(cell->relative.low) ? "it or its baseline has fewer than 5 runs" : NULL;
}

bool frd_report_gate(const struct frd_report *report, struct frd_error *error)
{
    size_t slower = 0, unchecked = 0;
    const char *why_unchecked = NULL;
    if (isnan(report->options.slower_percent))
        return true;

    for (size_t i = 0; i < report->cell_count; i++) {
        const char *const reason = frd_cell_why_unchecked(report, &report->cells[i]);
        why_unchecked = why_unchecked != NULL ? why_unchecked : reason;
        unchecked += reason != NULL;
        slower += frd_cell_regressed(report, &report->cells[i]);
    }
    if (slower > 0)
        return FRD_FAIL(error, FRD_FAILED, "more than %g%% slower in %zu of %zu cells",
                        report->options.slower_percent, slower, report->compared_count);
    if (unchecked > 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "cannot judge %zu cell%s; the first because %s",
                        unchecked, unchecked == 1 ? "" : "s", why_unchecked);
    if (report->compared_count == 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "no cell has a baseline to be judged against");
    return true;
}
