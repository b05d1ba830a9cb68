#ifndef FRD_RUN_DIAGNOSTICS_H
#define FRD_RUN_DIAGNOSTICS_H

#include "lib/run/client.h"
#include "lib/run/result.h"

/* Holds a finished run against the evidence, and adds the warnings that it deserves. */
void frd_run_diagnostics(struct frd_result *result, const struct frd_plan *plan,
                         struct frd_client *clients);

#define FRD_SMALLEST_PAGE_BYTES (4 * FRD_KIB)

double frd_distinct_bytes(const struct frd_result *result, const struct frd_plan *plan);

/* The same for a job, whose evictions make old data new again. It rewinds the clients' patterns. */
double frd_job_distinct_bytes(const struct frd_result *result, const struct frd_plan *plan,
                              struct frd_client *clients);

#endif
