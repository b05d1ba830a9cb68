/* Running another program, briefly and without a shell. */
#ifndef FRD_TOOLS_COMMON_OS_CHILD_H
#define FRD_TOOLS_COMMON_OS_CHILD_H

#include <stdio.h>

#include "lib/base/watch.h"

struct frd_child {
    const char *path;
    const char *const *arguments; /* from its name up to a NULL */
    const char *variable;         /* NAME=VALUE, or NULL: all the environment that it gets */
    uint64_t patience_ns;         /* then it is killed, as it is when the watch says stop */
    FILE *input;                  /* or NULL for none */
    FILE *product;                /* takes its standard output, unless NULL */
};

/* Looks in PATH, leaving out relative entries: the current directory may be anybody's. */
bool frd_child_find(const char *name, char path[FRD_PATH_BYTES]);

/*
 * Whether it exited with 0. `output` gets the start of what else it printed. `error` is set only if
 * it did not start, or had to be killed.
 */
bool frd_child_run(const struct frd_child *child, const struct frd_watch *watch, char *output,
                   size_t size, struct frd_error *error);

#endif
