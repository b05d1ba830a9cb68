#ifndef FRD_RUN_DIAGNOSTICS_H
#define FRD_RUN_DIAGNOSTICS_H

#include "lib/run/client.h"
#include "lib/run/result.h"

/* Adds the warnings that a finished run deserves. cache_check.h has those about the cache. */
void frd_run_diagnostics(struct frd_result *result, const struct frd_plan *plan,
                         const struct frd_client *clients);

#endif
