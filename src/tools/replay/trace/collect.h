/* Takes reads as they were recorded, finds their files here, and keeps those that can be made. */
#ifndef FRD_TOOLS_REPLAY_TRACE_COLLECT_H
#define FRD_TOOLS_REPLAY_TRACE_COLLECT_H

#include "tools/common/set.h"
#include "tools/replay/trace/feed.h"
#include "tools/replay/trace/trace.h"

struct frd_recorded {
    const char *name;
    uint64_t offset; /* neither is above INT64_MAX */
    uint64_t length;
    uint64_t time_ns; /* from any origin, or FRD_UNKNOWN */
    bool is_write;
    bool is_guess; /* the trace does not prove its file or its offset */
};

/* The caller sets the first two and zeroes the rest. */
struct frd_collector {
    struct frd_trace *trace;
    struct frd_feed *feed;

    struct frd_found *found;
    uint32_t found_count;
    struct frd_set names;      /* as recorded */
    uint32_t *found_by_name;   /* leads from each of those into `found` */
    struct frd_set identities; /* numbered as `found` is */
    bool map_used[FRD_TRACE_RULE_LIMIT];
    bool prefix_used[FRD_TRACE_RULE_LIMIT];
    uint64_t first_ns;
    uint64_t missing_bytes;
    int missing_cause; /* the errno of the first */
};

/* Returns false with the feed's error set. */
bool frd_collect(struct frd_collector *collector, struct frd_recorded recorded);

/* Counts an event at the line last taken. */
void frd_collector_note(struct frd_collector *collector, enum frd_trace_event event,
                        const char *name);

void frd_collector_free(struct frd_collector *collector);

/* Once all is read: warns of what was left out, or refuses the trace if too little is left. */
void frd_collector_warn(const struct frd_collector *collector);

#endif
