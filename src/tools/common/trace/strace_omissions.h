/* The system calls that read, or change how reads go, in ways that a replay does not repeat. */
#ifndef FRD_TOOLS_COMMON_TRACE_STRACE_OMISSIONS_H
#define FRD_TOOLS_COMMON_TRACE_STRACE_OMISSIONS_H

#include "tools/common/trace/strace_calls.h"

/* Takes any call, with its text not yet split. One that failed or is cut short is passed over. */
void frd_syscall_note_omission(struct frd_syscall *call, const char *name, char *rest);

#endif
