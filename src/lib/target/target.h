/* A file to be read: checked, and held open for everything but the timed reads. */
#ifndef FRD_TARGET_TARGET_H
#define FRD_TARGET_TARGET_H

#include "lib/config/spec.h"
#include "lib/os/file.h"

struct frd_target {
    char *path;
    struct frd_file file;
    struct frd_file_facts facts;
    struct frd_region region;
    bool is_missing; /* and a job needs it */
    double share;    /* of all the bytes to be read */
};

/* One for all clients, one for each, or a workload's, which are open only while visited. */
struct frd_targets {
    uint32_t count;
    struct frd_target *each;
    bool one_each;
    bool rest_closed;
    uint32_t alignment; /* the strictest, for a direct run; otherwise 0 */
};

/* The region is the whole file. Close the target whether or not this succeeds. */
bool frd_target_open(struct frd_target *target, const char *path, struct frd_error *error);
void frd_target_close(struct frd_target *target);

/* Close them whether or not this succeeds. With no FILE, the region has at least `least_blocks`. */
bool frd_targets_open(struct frd_targets *targets, const struct frd_spec *spec,
                      uint64_t least_blocks, struct frd_error *error);
void frd_targets_close(struct frd_targets *targets);

/* The target with its file open, or NULL if it can no longer be. Leave it afterwards. */
const struct frd_target *frd_targets_visit(const struct frd_targets *targets, uint32_t index,
                                           struct frd_error *error);
void frd_targets_leave(const struct frd_targets *targets, uint32_t index);

static inline const struct frd_target *frd_target_of(const struct frd_targets *targets,
                                                     uint32_t client)
{
    return &targets->each[targets->one_each ? client : 0];
}

#endif
