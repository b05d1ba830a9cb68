/* What to read, in what order. A pattern is seeded, does no I/O, and works in batches. */
#ifndef FRD_PATTERN_PATTERN_H
#define FRD_PATTERN_PATTERN_H

#include "base/random.h"
#include "pattern/layout.h"

struct frd_pattern;

struct frd_pattern_type {
    bool visits_once; /* it ends after one visit to each block */
    bool is_scan;     /* every block adjoins the one before */
    /* Puts the next `count` block numbers of this loop in each access's `offset`. */
    void (*choose)(struct frd_pattern *pattern, struct frd_extent *accesses, size_t count);
};

struct frd_pattern {
    const struct frd_pattern_type *type;
    struct frd_layout layout;
    uint64_t seed;
    uint64_t length; /* accesses in each loop */
    uint64_t loops_left;

    /* These start again with each loop. */
    uint64_t position;
    uint64_t cursor; /* the type's own */
    struct frd_random random;
};

extern const struct frd_pattern_type frd_pattern_forward;
extern const struct frd_pattern_type frd_pattern_backward;
extern const struct frd_pattern_type frd_pattern_random;
extern const struct frd_pattern_type frd_pattern_shuffle;

/* A type that visits each block once stops there, even if `count` is greater. */
struct frd_pattern frd_pattern_of(const struct frd_pattern_type *type, struct frd_layout layout,
                                  uint64_t count, uint64_t loops, uint64_t seed);

/* Returns how many accesses it filled in: 0 only at the end. */
size_t frd_pattern_fill(struct frd_pattern *pattern, struct frd_extent *accesses, size_t capacity);

#endif
