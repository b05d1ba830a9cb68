/* --align: the reads that a program would make if it moved to O_DIRECT. */
#ifndef FRD_TOOLS_REPLAY_ALIGN_H
#define FRD_TOOLS_REPLAY_ALIGN_H

#include "tools/common/trace/trace.h"

/* Rounds the reads outward, to the strictest alignment that any of their files needs. */
void frd_trace_align(struct frd_trace *trace);

/* A line of a summary, if they were. */
void frd_trace_print_alignment(const struct frd_trace *trace);

#endif
