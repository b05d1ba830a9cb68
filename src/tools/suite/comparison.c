#include "tools/suite/comparison.h"

#include <inttypes.h>
#include <math.h>

const struct frd_cost frd_costs[FRD_COST_COUNT] = {
    {"time", FRD_MEASURE_ELAPSED},
    {"reads", FRD_MEASURE_reads},
    {"waste", FRD_MEASURE_wasted_blocks},
    {"distance", FRD_MEASURE_MEAN_DISTANCE},
};

bool frd_comparison_run(struct frd_comparison *comparison, const struct frd_suite *suite,
                        const struct frd_spec *candidates, const struct frd_watch *watch,
                        struct frd_error *error)
{
    const struct frd_scenario *const scenario = comparison->scenario;
    struct frd_error cause = {0};

    for (enum frd_side side = 0; side < FRD_SIDES; side++)
        if (!frd_run_scenario(&comparison->runs[side], scenario, &candidates[side], watch, &cause))
            return FRD_FAIL(error, cause.status, "%s:%" PRIu32 ": %s: %s", suite->source,
                            scenario->line, scenario->name, cause.message);
    return true;
}

enum frd_change frd_comparison_change(const struct frd_comparison *comparison,
                                      enum frd_measure measure)
{
    const struct frd_scenario_run *const runs = comparison->runs;
    const double now = runs[FRD_POLICY].seen.measures[measure];
    const double before = runs[FRD_BASELINE].seen.measures[measure];

    if (runs[FRD_POLICY].failure[0] != '\0' || runs[FRD_BASELINE].failure[0] != '\0' ||
        !isgreater(100 * fabs(now - before), (double)FRD_NOTABLE_PERCENT * before))
        return FRD_SAME;
    return now < before ? FRD_BETTER : FRD_WORSE;
}
