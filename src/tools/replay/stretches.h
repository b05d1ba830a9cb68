/*
 * Which of a trace's threads ran side by side, and which ran one after another.
 *
 * A stretch is a thread's steps from its first to its last. It is cut where another thread both
 * began and ended between two of them, because a parent that waits for its child looks like that.
 * A stretch begins once all those have finished that had ended before it in the trace:
 *
 *     main      [a]                 [d]        lane 0   a b d       b and c await a
 *     worker 1      [b.........]               lane 1   c           d awaits a, b and c
 *     worker 2        [c.........]
 */
#ifndef FRD_TOOLS_REPLAY_STRETCHES_H
#define FRD_TOOLS_REPLAY_STRETCHES_H

#include "lib/config/spec.h"
#include "tools/common/trace/steps.h"

struct frd_stretch {
    uint32_t first_step;
    uint32_t last_step;
    uint32_t next;   /* in its lane, or FRD_NONE */
    uint32_t rank;   /* its place in the order in which they ended */
    uint32_t awaits; /* all those whose rank is below this */
};

/* Zeroed, it is empty. */
struct frd_stretches {
    struct frd_stretch *each;
    uint32_t count;
    uint32_t *next_steps; /* leads from each step to the next of its stretch, or to FRD_NONE */
    uint32_t lane_count;  /* the most that ran at once */
    uint32_t lane_starts[FRD_THREAD_LIMIT];
};

/* The steps must be in order. Free the stretches either way. */
bool frd_stretches_find(struct frd_stretches *stretches, const struct frd_steps *steps,
                        struct frd_error *error);
void frd_stretches_free(struct frd_stretches *stretches);

#endif
