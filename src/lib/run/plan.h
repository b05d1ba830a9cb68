/* From what was asked for to what will run. Whatever differs between the two is said. */
#ifndef FRD_RUN_PLAN_H
#define FRD_RUN_PLAN_H

#include "lib/base/warning.h"
#include "lib/pattern/block_list.h"
#include "lib/target/target.h"

/* Accesses in each loop, where neither --count nor the region says. */
#define FRD_USUAL_COUNT 100000

/* What the files that options name hold. */
struct frd_inputs {
    struct frd_block_list blocks;
    struct frd_block_list preload;
};

struct frd_plan {
    const struct frd_spec *spec;
    const struct frd_inputs *inputs;
    const struct frd_targets *targets;
    const struct frd_backend *backend;
    struct frd_backend_config backend_config;
    struct frd_stream_config stream_config;
    const struct frd_policy_type *policy;
    struct frd_setup setup;
    struct frd_pool_config pool_config; /* with no frames if there is no pool */
    struct frd_clock clock;
    uint32_t open_file_limit; /* for each client */
    uint64_t accesses;        /* of all clients, if none stops early */

    /* Opened once the plan is made. Either may be NULL. */
    struct frd_pool *pool;
    FILE *schedule;
};

/* Refuses options that cannot go together, and fills in those that others imply. */
bool frd_spec_check(struct frd_spec *spec, struct frd_warnings *warnings, struct frd_error *error);

/* The part of that which fills in `chosen`. */
bool frd_spec_choose(struct frd_spec *spec, struct frd_error *error);

/* The values of the policy's own settings, in a checked spec. */
const uint32_t *frd_policy_settings(const struct frd_spec *spec);

/* The caller has set the plan's spec, inputs and targets. */
bool frd_plan_make(struct frd_plan *plan, struct frd_warnings *warnings, struct frd_error *error);

struct frd_pattern frd_plan_pattern(const struct frd_plan *plan, uint32_t client);

#endif
