/* A run of a job file: its sections, their results, and the one result that covers them all. */
#ifndef FRD_TOOLS_JOB_RUN_H
#define FRD_TOOLS_JOB_RUN_H

#include "lib/run/result.h"
#include "tools/job/jobfile/jobfile.h"
#include "tools/job/section.h"

struct frd_job_run {
    /* From the command line. The spec's file is the job file. */
    struct frd_spec command;
    struct frd_job_options options;

    struct frd_jobfile jobfile;
    struct frd_job *jobs; /* one for each section; NULL if they were refused */
    uint32_t job_count;

    /* One for each job, unless memory ran out. */
    struct frd_result *results[FRD_SECTION_LIMIT];
    uint32_t result_count;
    struct frd_result *total;
};

/* ---- specs.c ---- */

/* Makes the job file's sections into jobs. The command line has the last word. */
bool frd_job_run_plan(struct frd_job_run *run, struct frd_error *error);

/* ---- stages.c ---- */

/* Runs them stage by stage, unless `error` is set already. Leaves `total` NULL without memory. */
void frd_job_run_stages(struct frd_job_run *run, const struct frd_error *error,
                        const struct frd_watch *watch);

/* ---- record.c ---- */

/* For `total`. It only writes the record: what runs is each job's own workload. */
struct frd_workload frd_job_run_workload(const struct frd_job_run *run);

/* ---- print.c ---- */

void frd_job_run_print(const struct frd_job_run *run);

#endif
