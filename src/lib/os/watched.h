/*
 * Streams on files that the user names. One may be a pipe, a FIFO or a terminal, which can stall or
 * go on for ever, so each gives way to the watch's stop flag, and then fails with EINTR.
 */
#ifndef FRD_OS_WATCHED_H
#define FRD_OS_WATCHED_H

#include <stdio.h>

#include "lib/base/watch.h"

/* "-" is standard input. Close it with fclose. NULL with errno set. */
FILE *frd_watched_open(const char *path, const struct frd_watch *watch);

enum frd_output_mode {
    FRD_OUTPUT_REPLACE,
    FRD_OUTPUT_APPEND,
};

/* It must stay in place while it is open. Zeroed, it is closed. */
struct frd_output {
    FILE *stream;
    atomic_int cause; /* the errno of the first failure, which the stream does not report */

    const char *path;
    enum frd_output_mode mode;
    struct frd_watch watch;
    int fd;         /* -1 until a new file is created */
    bool may_stall; /* it is no regular file */
};

/*
 * Makes sure that the path can be written, and waits for a FIFO's reader, but creates and changes
 * nothing. If it is where standard output or error goes, the two take turns and neither overwrites
 * the other. This and the next two return 0 or an errno.
 */
int frd_output_open(struct frd_output *output, const char *path, enum frd_output_mode mode,
                    const struct frd_watch *watch);

/* Creates the file, or empties it if it is to be replaced. Call it before the first write. */
int frd_output_begin(struct frd_output *output);

int frd_output_close(struct frd_output *output);

#endif
