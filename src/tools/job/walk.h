/* The reads of one client of a fio job: from file to file, and pass by pass. */
#ifndef FRD_TOOLS_JOB_WALK_H
#define FRD_TOOLS_JOB_WALK_H

#include "tools/job/file_walk.h"

/* It is the `state` of a pattern of the type frd_pattern_job. */
struct frd_job_walk {
    /* The caller sets these, and then calls frd_job_rewind. */
    const struct frd_job_shape *shape;
    struct frd_file_walk *files;
    uint64_t amount_bytes; /* for each loop */
    uint64_t loops;
    bool wraps; /* from one pass into the next, with no end in between */

    struct frd_byte_budget budget;
    uint64_t reads;
    uint64_t passes; /* finished */
    uint64_t pass_began_bytes;
    uint64_t seed_change; /* the bits in which this pass's seed differs from the first's */

    uint32_t file;       /* the one that is being read, */
    uint64_t file_reads; /* for so many more reads */
    uint32_t next_in_turn, open_count, ended_count;
};

extern const struct frd_pattern_type frd_pattern_job;

/* What a client reads in each loop, if its files' regions add up to that. */
uint64_t frd_job_amount_bytes(const struct frd_job_shape *shape, uint64_t region_bytes);

/* Back to the first read of the first pass. */
void frd_job_rewind(struct frd_pattern *pattern);

/* Unless it wraps, such a pattern ends with each pass. This begins the next, unless the job is
 * done. */
bool frd_job_next_pass(struct frd_pattern *pattern);

#endif
