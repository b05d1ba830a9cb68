/* A nameless file in memory, which needs no writable directory and goes when it is closed. */
#ifndef FRD_OS_MEMFILE_H
#define FRD_OS_MEMFILE_H

#include <stdio.h>

#include "base/error.h"

struct frd_memory_file {
    FILE *out;     /* NULL until it is open */
    char path[32]; /* this process can open this */
};

/* It begins as `size_bytes` of zeros, which take no memory. Close it either way. */
bool frd_memory_file_open(struct frd_memory_file *file, uint64_t size_bytes,
                          struct frd_error *error);
void frd_memory_file_close(struct frd_memory_file *file);

/* A stream that keeps nothing, and hands over each line that fits `text`, without its newline. */
struct frd_line_sink {
    void (*take)(void *context, const char *line);
    void *context;
    size_t used;
    char text[1024];
};

/* Returns NULL without memory. */
FILE *frd_line_sink_open(struct frd_line_sink *sink);

#endif
