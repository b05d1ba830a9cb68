/* A file of our own, which goes when the process does. */
#ifndef FRD_OS_SCRATCH_H
#define FRD_OS_SCRATCH_H

#include "base/error.h"

/* This program's own file, for when any readable file will do. */
#define FRD_OWN_PROGRAM_PATH "/proc/self/exe"

struct frd_scratch {
    int fd;
    char path[32]; /* it has no name in the directory, but this process can open this */
};

/* Makes it in the current directory, fills it with random bytes and syncs them. Returns 0 or an
 * errno. Close it either way. */
int frd_scratch_open(struct frd_scratch *scratch, uint64_t size_bytes);
/* Takes a file over, and its name away. Returns 0 or an errno. */
int frd_scratch_adopt(struct frd_scratch *scratch, const char *path);

/* The room left for this user, or FRD_UNKNOWN. */
uint64_t frd_free_bytes(const char *directory);

void frd_scratch_close(struct frd_scratch *scratch);

#endif
