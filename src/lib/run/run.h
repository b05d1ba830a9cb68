/* Several specs on one clock: the sections of a job file that no stonewall parts. */
#ifndef FRD_RUN_RUN_H
#define FRD_RUN_RUN_H

#include "lib/run/result.h"

/* Checks the spec and its files, and reads nothing. Checking changes the result's spec. */
bool frd_dry_run(struct frd_result *result);

/* Each result's usage is that of them all. If one fails to set up, none runs. */
void frd_run_concurrent(struct frd_result *const *results, uint32_t count,
                        const struct frd_watch *watch);

/*
 * Runs the sections stage by stage, and returns one result for all, which holds one for each.
 * `whole` is the command line. NULL without memory.
 */
struct frd_result *frd_run_jobs(const struct frd_spec *whole, const struct frd_spec *sections,
                                uint32_t count, const struct frd_watch *watch);

#endif
