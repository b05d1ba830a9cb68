#ifndef FRD_RUN_DIAGNOSTICS_H
#define FRD_RUN_DIAGNOSTICS_H

#include "lib/run/client.h"
#include "lib/run/result.h"

/* Holds a finished run against the evidence, and adds the warnings that it deserves. */
void frd_run_diagnostics(struct frd_result *result, const struct frd_plan *plan,
                         struct frd_client *clients);

#endif
