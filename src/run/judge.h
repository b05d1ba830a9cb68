#ifndef FRD_RUN_JUDGE_H
#define FRD_RUN_JUDGE_H

#include "run/plan.h"
#include "run/result.h"

/* Holds a finished run against the evidence, and adds the warnings that it deserves. */
void frd_judge(struct frd_result *result, const struct frd_plan *plan);

#define FRD_SMALLEST_PAGE_BYTES (4 * FRD_KIB)

double frd_distinct_bytes(const struct frd_result *result, const struct frd_plan *plan);

#endif
