/* The files to be read: checked, and held open for everything but the timed reads. */
#ifndef FRD_TARGET_TARGET_H
#define FRD_TARGET_TARGET_H

#include "lib/config/spec.h"
#include "lib/os/file.h"

struct frd_target {
    char *path; /* NULL if it has no name */
    struct frd_file file;
    struct frd_file_facts facts;
    struct frd_region region;
    bool is_virtual; /* it has a size, but there is no file to open */
    double share;    /* of all the bytes to be read */
};

/* A workload's files. Zeroed, it is empty. */
struct frd_targets {
    uint32_t count;
    struct frd_target *each;
    uint32_t alignment; /* the strictest, for a direct run; otherwise 0 */

    /* The workload sets these. */
    uint32_t for_each; /* client N reads the Nth set of so many targets; 0: each reads them all */
    bool rest_closed;  /* there may be very many, so each is open only while it is visited */
    bool is_recorded;  /* they are a real program's, which may be mapped or hold anything */
    bool may_overlap;  /* other targets, of this run or a concurrent one, may be of the same file */
    bool are_segments; /* they are one table, whose blocks are numbered on from file to file */
    uint64_t boundaries; /* if they are recorded: the reads' offsets and ends, ORed together */
};

/* The region is the whole file. Close the target whether or not this succeeds. */
bool frd_target_open(struct frd_target *target, const char *path, struct frd_error *error);
void frd_target_close(struct frd_target *target);

/* Narrows the region to --offset and --size, or refuses them. */
bool frd_target_choose_region(struct frd_target *target, const struct frd_target_spec *spec,
                              struct frd_error *error);

/* Whether a file's name holds {client}, and the name that it gives one client. */
bool frd_path_names_clients(const char *template);
void frd_path_for_client(char path[FRD_PATH_BYTES], const char *template, uint32_t client);

/* Makes room for `count` targets, each of them closed. */
bool frd_targets_allocate(struct frd_targets *targets, uint32_t count, struct frd_error *error);
void frd_targets_close(struct frd_targets *targets);

/* Sets each one's share by the size of its region. */
void frd_targets_weigh(struct frd_targets *targets);

uint32_t frd_targets_most_read(const struct frd_targets *targets);

/* What direct reads of an open target must be multiples of. 0, with an error, if it takes none. */
uint32_t frd_targets_align(struct frd_targets *targets, const struct frd_target *target,
                           struct frd_error *error);

/* The same, and refuses blocks or a region that are not aligned, by the user's names for them. */
bool frd_targets_align_blocks(struct frd_targets *targets, const struct frd_target *target,
                              struct frd_block_size size, const char *size_name,
                              const char *offset_name, struct frd_error *error);

/* The target with its file open, or NULL if it can no longer be. Leave it afterwards. */
const struct frd_target *frd_targets_visit(const struct frd_targets *targets, uint32_t index,
                                           struct frd_error *error);
void frd_targets_leave(const struct frd_targets *targets, uint32_t index);

/* There can be thousands of these, so set-up spends little on each. */
static inline bool frd_target_is_minor(const struct frd_target *target)
{
    return target->share < 0.01;
}

/* How many different sets of files the clients have. */
static inline uint32_t frd_targets_sets(const struct frd_targets *targets)
{
    return targets->for_each > 0 ? targets->count / targets->for_each : 1;
}

static inline uint32_t frd_targets_in_set(const struct frd_targets *targets)
{
    return targets->for_each > 0 ? targets->for_each : targets->count;
}

/* The first of the client's targets. */
static inline const struct frd_target *frd_target_of(const struct frd_targets *targets,
                                                     uint32_t client)
{
    return &targets->each[(size_t)client * targets->for_each];
}

#endif
