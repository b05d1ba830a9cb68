/* One policy on one scenario, by the path that `foreread stream` takes. */
#ifndef FRD_TOOLS_SUITE_SCENARIO_RUN_H
#define FRD_TOOLS_SUITE_SCENARIO_RUN_H

#include "tools/suite/scenario.h"

struct frd_trial {
    bool simulated;
    bool passed;
    char failure[256]; /* "", or why the run broke off */
    struct frd_observation seen;
};

/* For a scenario's `stream` line, and for its `blocks` or `preload` line. */
bool frd_trial_check_options(const char *options, struct frd_error *error);
bool frd_trial_check_blocks(const char *blocks, struct frd_error *error);

/*
 * Only the policy and the settings of `contender` count. Returns false if there is no verdict: the
 * scenario cannot run, or a signal came.
 */
bool frd_trial_run(struct frd_trial *trial, const struct frd_scenario *scenario,
                   const struct frd_spec *contender, const struct frd_watch *watch,
                   struct frd_error *error);

#endif
