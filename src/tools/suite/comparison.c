#include "tools/suite/comparison.h"

#include <inttypes.h>
#include <math.h>

const struct frd_cost frd_costs[FRD_COST_COUNT] = {
    {"time", FRD_MEASURE_ELAPSED},
    {"reads", FRD_MEASURE_READS},
    {"waste", FRD_MEASURE_WASTED_BLOCKS},
    {"distance", FRD_MEASURE_MEAN_DISTANCE},
};

bool frd_contest_run(struct frd_contest *contest, const struct frd_suite *suite,
                     const struct frd_spec *contenders, const struct frd_watch *watch,
                     struct frd_error *error)
{
    const struct frd_scenario *const scenario = contest->scenario;
    struct frd_error cause = {0};

    for (enum frd_side side = 0; side < FRD_SIDES; side++)
        if (!frd_trial_run(&contest->trials[side], scenario, &contenders[side], watch, &cause))
            return FRD_FAIL(error, cause.status, "%s:%" PRIu32 ": %s: %s", suite->source,
                            scenario->line, scenario->name, cause.message);
    return true;
}

enum frd_change frd_contest_change(const struct frd_contest *contest, enum frd_measure measure)
{
    const struct frd_trial *const trials = contest->trials;
    const double now = trials[FRD_POLICY].seen.measures[measure];
    const double before = trials[FRD_BASELINE].seen.measures[measure];

    if (trials[FRD_POLICY].failure[0] != '\0' || trials[FRD_BASELINE].failure[0] != '\0' ||
        !isgreater(100 * fabs(now - before), FRD_NOTABLE_PERCENT * before))
        return FRD_SAME;
    return now < before ? FRD_BETTER : FRD_WORSE;
}
