/* What `foreread cache` does to all the files under a directory. */
#ifndef FRD_TOOLS_CACHE_DIRECTORY_H
#define FRD_TOOLS_CACHE_DIRECTORY_H

#include "tools/cache/task.h"
#include "tools/common/tree.h"

/* Prints one line for them all, and notes their troubles. `evictions` has one for each file. */
void cache_apply_to_directory(struct cache_task *task, const char *directory,
                              const struct frd_tree *tree, const struct cache_eviction *evictions);

#endif
