/* Running a command once, with a plan's hints given ahead of it. */
#ifndef FRD_TOOLS_PROGRAM_PREFETCHING_H
#define FRD_TOOLS_PROGRAM_PREFETCHING_H

#include "lib/base/warning.h"
#include "tools/program/hint_plan.h"
#include "tools/program/os/launch.h"

enum {
    FRD_FEW_HINTS = 4, /* too few to matter, such as those for a scan's start */
};

/* The caller sets the first three. */
struct frd_prefetching {
    const char *library;
    const struct frd_hint_plan *plan;
    uint32_t distance;

    struct frd_ending ending;
    uint64_t hints;
    /* Of those, the ones that we gave beside the command: for faults, and files not yet open. */
    uint64_t outside_hints;
    bool is_loaded;     /* some program of the command loaded the library */
    int sampling_cause; /* the errno if there were faults to follow, and we may not */
};

/* Fails only if the command did not start, or memory ran out. */
bool frd_prefetch_command(struct frd_prefetching *prefetching, const struct frd_command *command,
                          struct frd_error *error);

/* The hints were so few that the run says little about prefetching. */
bool frd_prefetching_fell_short(const struct frd_prefetching *prefetching);

/* Gives `trace_not_followed`, with the cause, if it fell short or had nothing to hint. */
void frd_prefetching_warn(const struct frd_prefetching *prefetching, struct frd_warnings *warnings);

#endif
