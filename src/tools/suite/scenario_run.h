/* One policy on one scenario, by the path that `foreread stream` takes. */
#ifndef FRD_TOOLS_SUITE_SCENARIO_RUN_H
#define FRD_TOOLS_SUITE_SCENARIO_RUN_H

#include "tools/suite/scenario.h"

struct frd_scenario_run {
    bool simulated;
    bool passed;
    char failure[256]; /* "", or why the run broke off */
    struct frd_observation seen;
};

/* For a scenario's `stream` line, and for its `blocks` or `preload` line. */
bool frd_scenario_check_options(const char *options, struct frd_error *error);
bool frd_scenario_check_blocks(const char *blocks, struct frd_error *error);

/*
 * Only the policy and the settings of `candidate` count. Returns false if there is no verdict: the
 * scenario cannot run, or a signal came.
 */
bool frd_run_scenario(struct frd_scenario_run *run, const struct frd_scenario *scenario,
                      const struct frd_spec *candidate, const struct frd_watch *watch,
                      struct frd_error *error);

#endif
