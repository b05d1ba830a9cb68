/* What a trace could not show of its program, and what a replay does not repeat. */
#ifndef FRD_TOOLS_COMMON_TRACE_OMISSIONS_H
#define FRD_TOOLS_COMMON_TRACE_OMISSIONS_H

#include "tools/common/trace/collect.h"

/* Once all is read: sets the warnings reads_unseen and replay_differs, with every cause. */
void frd_omissions_warn(const struct frd_collector *collector);

#endif
