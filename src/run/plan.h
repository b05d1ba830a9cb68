/* From what was asked for to what will run. Whatever differs between the two is said. */
#ifndef FRD_RUN_PLAN_H
#define FRD_RUN_PLAN_H

#include "record/warning.h"
#include "run/target.h"

struct frd_plan {
    const struct frd_spec *spec;
    const struct frd_targets *targets;
    const struct frd_backend *backend;
    struct frd_backend_config backend_config;
    struct frd_stream_config stream_config;
    struct frd_policy policy;
    struct frd_clock clock;
    uint64_t accesses; /* of all clients, if none stops early */
};

/* Refuses options that cannot go together, and fills in those that others imply. */
bool frd_spec_check(struct frd_spec *spec, struct frd_warnings *warnings, struct frd_error *error);

bool frd_plan_make(struct frd_plan *plan, const struct frd_spec *spec,
                   const struct frd_targets *targets, struct frd_warnings *warnings,
                   struct frd_error *error);

struct frd_pattern frd_plan_pattern(const struct frd_plan *plan, uint32_t client);

#endif
