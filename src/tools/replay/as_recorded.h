/* The workload of --as-recorded: a client for each lane, and a pass for each stretch of a thread.
 */
#ifndef FRD_TOOLS_REPLAY_AS_RECORDED_H
#define FRD_TOOLS_REPLAY_AS_RECORDED_H

#include "lib/run/workload.h"
#include "tools/replay/lanes.h"

/* Refuses the options that would choose what the trace has chosen already. */
bool frd_as_recorded_check(const struct frd_spec *spec, struct frd_error *error);

struct frd_workload frd_as_recorded_workload(const struct frd_lanes *lanes);

#endif
