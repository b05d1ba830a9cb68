/* What each system call does to descriptors and positions, and what it reads. */
#ifndef FRD_TOOLS_COMMON_TRACE_STRACE_CALLS_H
#define FRD_TOOLS_COMMON_TRACE_STRACE_CALLS_H

#include "tools/common/trace/collect.h"
#include "tools/common/trace/strace_line.h"
#include "tools/common/trace/tasks.h"

/* A call that succeeded. */
struct frd_syscall {
    struct frd_collector *collector;
    struct frd_tasks *tasks;
    struct frd_task *task;
    /* The trace lacks some tasks' forks, so any two tasks may share descriptors. */
    bool has_unknown_parents;
    struct frd_strace_call text;
    uint64_t result;
    uint64_t time_ns;
};

/* NULL for a call that changes nothing of interest. */
const struct frd_syscall_rule *frd_syscall_rule(const char *name);

void frd_syscall_apply(const struct frd_syscall_rule *rule, struct frd_syscall *call);

/* The file that a descriptor stands for: "" for a pipe or the like, and NULL if it is unknown. */
const char *frd_syscall_file_name(struct frd_syscall *call, char *argument);

#endif
