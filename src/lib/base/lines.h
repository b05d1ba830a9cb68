/*
 * The one reader of users' text files. It takes text as people save it: with LF, CRLF or CR at the
 * ends of lines, byte-order marks, blank lines, and no final newline. It converts no encoding.
 */
#ifndef FRD_BASE_LINES_H
#define FRD_BASE_LINES_H

#include <stdio.h>

#include "lib/base/error.h"

enum {
    FRD_LINE_LIMIT_BYTES = 65536
};

/* The caller sets the first four, zeroes the rest, and calls frd_lines_free. */
struct frd_lines {
    FILE *in;
    const char *path;    /* for messages */
    size_t limit_bytes;  /* the longest line allowed; 0 for FRD_LINE_LIMIT_BYTES */
    uint64_t most_lines; /* blank ones too; 0 for no limit */

    /* These describe the line last returned. */
    uint64_t number;
    bool has_ending; /* false if the file stops in mid-line */
    char *text;      /* with its indentation */

    /* What has been read from the file. The bytes from `start` to `end` have not been returned yet.
     */
    char *buffer;
    size_t capacity_bytes;
    size_t start;
    size_t end;
    bool follows_cr; /* so an LF here is the rest of the last ending */
};

/*
 * The next line that is not blank, without the white space at its ends. The caller may change it,
 * and it lasts until the next call. NULL at the end of the file, and with the error set for a line
 * that is too long or is not text.
 */
char *frd_lines_next(struct frd_lines *lines, struct frd_error *error);

/* Frees the buffer. The file stays open. */
void frd_lines_free(struct frd_lines *lines);

/* Sets an FRD_INVALID error that starts "PATH:LINE: ". */
void frd_lines_refuse(const struct frd_lines *lines, struct frd_error *error, const char *format,
                      ...) FRD_PRINTF(3, 4);

/* The length of the byte-order mark that `text` starts with, or 0. */
size_t frd_byte_order_mark_bytes(const char *text);

#endif
