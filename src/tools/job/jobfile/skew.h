/* fio's random_distribution: which blocks a random job prefers. */
#ifndef FRD_TOOLS_JOB_JOBFILE_SKEW_H
#define FRD_TOOLS_JOB_JOBFILE_SKEW_H

#include "lib/base/base.h"

enum {
    FRD_ZONE_LIMIT = 64
};

/* In the order of the words in distribution.c. */
enum frd_skew_kind {
    FRD_SKEW_NONE,
    FRD_SKEW_ZIPF,
    FRD_SKEW_PARETO,
    FRD_SKEW_NORMAL,
    FRD_SKEW_ZONED,
    FRD_SKEW_ZONED_ABS,
};

/* It begins where the one before it ends. */
struct frd_zone {
    uint32_t percent; /* of the reads */
    uint64_t size;    /* a percentage of the region, or for FRD_SKEW_ZONED_ABS bytes */
};

struct frd_skew {
    enum frd_skew_kind kind;
    double parameter; /* zipf's theta, Pareto's h, or the normal's deviation */
    struct frd_zone zones[FRD_ZONE_LIMIT];
    uint32_t zone_count;
};

#endif
