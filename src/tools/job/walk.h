/* The reads of one fio job, pass by pass. docs/jobs.md has the rules. */
#ifndef FRD_TOOLS_JOB_WALK_H
#define FRD_TOOLS_JOB_WALK_H

#include "lib/pattern/pattern.h"
#include "tools/job/jobfile/share.h"
#include "tools/job/zipf.h"

/* Bytes, or a percentage of something that is known only once the file is open. */
struct frd_amount {
    uint64_t value;
    bool is_percent;
};

enum frd_job_order {
    FRD_JOB_FORWARD,
    FRD_JOB_SHUFFLED, /* each block once in each pass */
    FRD_JOB_UNIFORM,
    FRD_JOB_ZIPF,
};

struct frd_job_shape {
    enum frd_job_order order;
    double theta;
    struct frd_block_size sizes;
    struct frd_share shares[FRD_SHARE_LIMIT]; /* they add up to 100 */
    uint32_t share_count;
    struct frd_amount offset;
    struct frd_amount increment;
    struct frd_amount size;    /* 0: to the end of the file */
    struct frd_amount io_size; /* 0: the size */
    bool time_based;
    bool repeats_order; /* each pass draws the same offsets and sizes as the first */
};

/* One client's way through its region. */
struct frd_job_walk {
    const struct frd_job_shape *shape;
    struct frd_region region;
    uint64_t reach_bytes;  /* from the region's start to the end of its last read */
    uint64_t blocks;       /* of the least size */
    uint64_t amount_bytes; /* for each loop */
    uint64_t loops;
    uint64_t *taken; /* a block map, zeroed by the caller, if frd_job_map_bytes asks for one */
    struct frd_job_zipf zipf;

    uint64_t passes; /* finished */
    uint64_t bytes;
    uint64_t seed_change; /* the bits in which this pass's seed differs from the first's */
};

extern const struct frd_pattern_type frd_pattern_job;

/* The walk of one of a section's clients. Its region may lie past the end of the file. */
struct frd_job_walk frd_job_walk_of(const struct frd_job_shape *shape, uint64_t file_bytes,
                                    uint32_t client, uint64_t loops);

uint64_t frd_job_map_bytes(const struct frd_job_walk *walk);

/* Back to the first read of the first pass. */
void frd_job_rewind(struct frd_pattern *pattern);

/* Such a pattern ends with each pass. This begins the next, unless the job is done. */
bool frd_job_next_pass(struct frd_pattern *pattern);

#endif
