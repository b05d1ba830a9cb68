/* A file of our own in the current directory, which goes when the process does. */
#ifndef FRD_OS_SCRATCH_H
#define FRD_OS_SCRATCH_H

#include "base/error.h"

/* This program's own file, for when any readable file will do. */
#define FRD_OWN_PROGRAM_PATH "/proc/self/exe"

struct frd_scratch {
    int fd;
    char path[32]; /* it has no name in the directory, but this process can open this */
};

/* Fills it with random bytes and syncs them. Returns 0 or an errno. Close it either way. */
int frd_scratch_open(struct frd_scratch *scratch, uint64_t size_bytes);
void frd_scratch_close(struct frd_scratch *scratch);

#endif
