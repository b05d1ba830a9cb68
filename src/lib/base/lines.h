/* Text as people save it: any line ending, a byte-order mark, blanks, no final newline. */
#ifndef FRD_BASE_LINES_H
#define FRD_BASE_LINES_H

#include <stdio.h>

#include "lib/base/error.h"

enum {
    FRD_LINE_LIMIT_BYTES = 65536
};

/* The caller sets the first two and zeroes the rest. */
struct frd_lines {
    FILE *in;
    const char *path;
    uint64_t number; /* of the line last returned */
    char text[FRD_LINE_LIMIT_BYTES + 1];
};

/*
 * The next line that is not blank, without the white space at its ends. The caller may change it.
 * NULL at the end, and with the error set for a line that is too long or is not text.
 */
char *frd_lines_next(struct frd_lines *lines, struct frd_error *error);

/* Sets an FRD_INVALID error that starts "PATH:LINE: ". */
void frd_lines_refuse(const struct frd_lines *lines, struct frd_error *error, const char *format,
                      ...) FRD_PRINTF(3, 4);

#endif
