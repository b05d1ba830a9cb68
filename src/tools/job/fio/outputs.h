/* fio's JSON and its logs, from the observers of a run's clients. docs/fio.md describes them. */
#ifndef FRD_TOOLS_JOB_FIO_OUTPUTS_H
#define FRD_TOOLS_JOB_FIO_OUTPUTS_H

#include "tools/job/run.h"

/* ---- json.c ---- */

/* Refuses a percentile_list that cannot be read. */
bool frd_fio_json_check(const struct frd_section *section, struct frd_error *error);

/* `with_bins` is fio's json+. */
void frd_fio_json_write(const struct frd_job_run *run, bool with_bins, FILE *out);

/* ---- logs.c ---- */

bool frd_fio_has_logs(const struct frd_section *section);

/* Refuses an output that is a data file, a job file or a device, or cannot be written. */
bool frd_fio_check_output(const struct frd_job_run *run, const char *path, struct frd_error *error);
bool frd_fio_logs_check(const struct frd_job_run *run, struct frd_error *error);

void frd_fio_logs_write(const struct frd_job_run *run, struct frd_error *error);

#endif
