/* What `foreread cache` does to one file. */
#ifndef FRD_TOOLS_CACHE_TASK_H
#define FRD_TOOLS_CACHE_TASK_H

#include "lib/target/cache.h"

enum cache_action {
    CACHE_STATUS,
    CACHE_EVICT,
    CACHE_WARM,
    CACHE_SAVE,
};

/* One file's trouble does not stop the others. The last trouble sets the exit status. */
struct cache_task {
    enum cache_action action;
    struct frd_region range; /* of each file, as far as that reaches. A size of 0 has no end */
    double share;            /* of each file */
    const struct frd_watch *watch;
    struct frd_error last;
};

void cache_note_trouble(struct cache_task *task, const struct frd_error *error);

/* How far one file's eviction has got. */
struct cache_eviction {
    uint64_t begun_ns;
    uint64_t emptied_bytes; /* the range's size, if the first attempt is known to have done it */
};

/* Fills in one for each path. */
void cache_begin_evictions(const struct cache_task *task, char *const *paths, size_t count,
                           struct cache_eviction *evictions);

/* Close the target whether or not it opens. */
bool cache_open_target(const struct cache_task *task, struct frd_target *target, const char *path,
                       struct frd_error *error);
bool cache_apply(const struct cache_task *task, const struct frd_target *target, uint64_t begun_ns,
                 struct frd_error *error);

/* Prints the file's line or its rows, or notes its trouble. */
void cache_apply_to_file(struct cache_task *task, const char *path, uint64_t begun_ns);

#endif
