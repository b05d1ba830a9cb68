/* The state of the page cache that --cache asks for. */
#ifndef FRD_CONFIG_CACHE_GOAL_H
#define FRD_CONFIG_CACHE_GOAL_H

#include "lib/base/units.h"

enum frd_cache_state {
    FRD_CACHE_COLD,
    FRD_CACHE_WARM,
    FRD_CACHE_KEEP,
    FRD_CACHE_PARTIAL, /* "N%" */
};

struct frd_cache_goal {
    enum frd_cache_state state;
    uint32_t percent_hundredths; /* 0 unless it is partial */
};

/* A refusal leaves `goal` as it was. */
bool frd_cache_goal_parse(const char *text, struct frd_cache_goal *goal, struct frd_error *error);
struct frd_shown frd_cache_goal_name(struct frd_cache_goal goal);

/* Whether the state is made from a cold file, and so cannot be had on tmpfs. */
static inline bool frd_cache_begins_cold(enum frd_cache_state state)
{
    return state == FRD_CACHE_COLD || state == FRD_CACHE_PARTIAL;
}

/* The fraction of the region that is to be resident: 0 if cold, 1 if warm, and NAN to keep. */
double frd_cache_goal_share(struct frd_cache_goal goal);

#endif
