/* One section of a fio job file: what it adds to a spec, and to each step of a run. */
#ifndef FRD_TOOLS_JOB_SECTION_H
#define FRD_TOOLS_JOB_SECTION_H

#include "lib/base/json.h"
#include "tools/job/walk.h"

struct frd_client;
struct frd_plan;
struct frd_spec;
struct frd_target;

struct frd_job {
    char name[128];  /* "" in a spec that is no section */
    uint32_t number; /* among the sections, from 0 */
    uint32_t stage;  /* the sections of a stage run at once */
    uint32_t group;
    bool group_reporting;
    struct frd_job_shape shape;
    bool invalidate;
    uint64_t ramp_ns;
    uint64_t think_ns;
};

/* Sets the target's region to all that the client will read, or refuses it. */
bool frd_job_choose_region(struct frd_target *target, const struct frd_spec *spec, uint32_t client,
                           struct frd_error *error);

/* The pattern still needs its `walk`. */
struct frd_pattern frd_job_pattern(const struct frd_plan *plan, uint32_t client, uint64_t seed);
struct frd_job_walk frd_job_walk(const struct frd_plan *plan, uint32_t client);

/* What fio does, on the clock, before each pass. Errors go to the client. */
bool frd_job_begin_pass(struct frd_client *client, const struct frd_spec *spec);

/* What no option of ours can say. */
void frd_job_write(const struct frd_spec *spec, struct frd_json *json);

#endif
