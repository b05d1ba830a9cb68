/* The page cache of all of a run's files, before the clock starts. */
#ifndef FRD_TARGET_PREPARE_H
#define FRD_TARGET_PREPARE_H

#include "lib/run/result.h"
#include "lib/target/target.h"

/* Checks what the files hold, and brings about the state that the spec asks for. */
bool frd_prepare_cache(struct frd_result *result, const struct frd_targets *targets,
                       const struct frd_watch *watch);

/* Jobs may share a file, and warming one region of it empties the others. */
bool frd_restore_cache(struct frd_result *result, const struct frd_targets *targets,
                       const struct frd_watch *watch);

void frd_measure_cache(struct frd_result *result, const struct frd_targets *targets);

#endif
