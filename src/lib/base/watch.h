/* How a caller follows, and stops, anything that takes long. */
#ifndef FRD_BASE_WATCH_H
#define FRD_BASE_WATCH_H

#include <stdatomic.h>

#include "lib/base/error.h"

/* Either member may be NULL. */
struct frd_watch {
    const atomic_int *stop; /* not zero: stop soon. A signal handler may set it. */
    void (*progress)(const char *phase, double fraction); /* on the calling thread only */
};

static inline bool frd_watch_stopped(const struct frd_watch *watch)
{
    return watch->stop != NULL && atomic_load_explicit(watch->stop, memory_order_relaxed) != 0;
}

/* Reports progress. Returns false, with the error set, when the work must stop. */
static inline bool frd_watch_step(const struct frd_watch *watch, const char *phase, double fraction,
                                  struct frd_error *error)
{
    if (frd_watch_stopped(watch))
        return FRD_FAIL(error, FRD_INTERRUPTED, "interrupted while %s", phase);
    if (watch->progress != NULL)
        watch->progress(phase, fraction);
    return true;
}

#endif
