#ifndef FRD_TOOLS_TUNE_TUNE_H
#define FRD_TOOLS_TUNE_TUNE_H

#include "tools/tune/tuning.h"

/* Starts the clock. The caller then sets its part. */
void frd_tuning_init(struct frd_tuning *tuning);

void frd_tune(struct frd_tuning *tuning);

#endif
