/* A stream that keeps nothing, and hands over each line that fits `text`. Linux only. */
#ifndef FRD_TOOLS_SUITE_OS_LINESINK_H
#define FRD_TOOLS_SUITE_OS_LINESINK_H

#include <stdio.h>

struct frd_line_sink {
    void (*take)(void *context, const char *line); /* without its newline */
    void *context;
    size_t used;
    char text[1024];
};

/* Returns NULL without memory. */
FILE *frd_line_sink_open(struct frd_line_sink *sink);

#endif
