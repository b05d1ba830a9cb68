/*
 * How far to look ahead. A policy is a pure state machine: it hears of events, and answers by
 * changing its limits. The engine reads the limits and does no arithmetic on them.
 */
#ifndef FRD_POLICY_POLICY_H
#define FRD_POLICY_POLICY_H

#include "base/base.h"

/* The stream as a policy sees it. */
struct frd_window {
    uint32_t held;    /* accesses started and not yet delivered */
    uint32_t pending; /* adjacent accesses gathered for the next read */
    uint32_t reads;   /* reads started whose first access is not yet delivered */
};

struct frd_limits {
    uint32_t distance; /* look further while held + pending is below this */
    uint32_t stretch;  /* with nothing held, gather this many even past the distance */
    uint32_t combine;  /* start the pending read once it has this many */
    uint32_t reads;    /* start nothing while this many reads are outstanding */
    bool ahead;        /* hint or submit a read as it starts; otherwise read on demand */
    bool peeks;        /* start the pending read as soon as the next access cannot join it */
    bool backward;     /* descending neighbours combine too */
};

enum frd_waited {
    FRD_WAITED_NO,
    FRD_WAITED_YES,
    FRD_WAITED_UNKNOWN, /* a pread cannot tell */
};

struct frd_policy {
    struct frd_limits limits;
    /* Hears that the consumer has reached a read, and whether it had to wait. May be NULL. */
    void (*finished)(struct frd_policy *policy, const struct frd_window *window,
                     enum frd_waited waited);
};

/* Keeps `distance` accesses started, in at most `reads` reads. */
struct frd_policy frd_policy_fixed(uint32_t distance, uint32_t combine, uint32_t reads);

#endif
