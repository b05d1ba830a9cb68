/* Lists of block numbers, for --blocks and --preload. */
#ifndef FRD_PATTERN_BLOCK_LIST_H
#define FRD_PATTERN_BLOCK_LIST_H

#include "lib/base/watch.h"

struct frd_block_list {
    uint64_t *numbers; /* for the owner to free() */
    uint64_t count;
    uint64_t highest;
};

/* The path may be a pipe, or "-" for standard input. An empty path gives an empty list. */
bool frd_block_list_read(struct frd_block_list *list, const char *path,
                         const struct frd_watch *watch, struct frd_error *error);

#endif
