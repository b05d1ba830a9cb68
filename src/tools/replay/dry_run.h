/* --dry-run: a description of the trace. No data file is read or evicted, and none need exist. */
#ifndef FRD_TOOLS_REPLAY_DRY_RUN_H
#define FRD_TOOLS_REPLAY_DRY_RUN_H

#include "cli/reader.h"
#include "tools/common/trace/trace.h"

/* `trace` is the one that the reader loads. Returns the exit status. */
int replay_dry_run(const struct reader *reader, struct frd_spec *spec,
                   const struct frd_trace *trace, bool json);

#endif
