/* From a job file's sections to specs. The command line has the last word. */
#ifndef FRD_TOOLS_JOB_SPECS_H
#define FRD_TOOLS_JOB_SPECS_H

#include "lib/config/spec.h"
#include "tools/job/jobfile/jobfile.h"

/* One for each section, for the caller to free(). NULL, with the error set, if they cannot run. */
struct frd_spec *frd_jobfile_specs(struct frd_jobfile *jobfile, const struct frd_spec *command,
                                   struct frd_error *error);

#endif
