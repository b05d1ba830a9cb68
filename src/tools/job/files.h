/* The files of a fio job: their names, and the region of each that a client reads. */
#ifndef FRD_TOOLS_JOB_FILES_H
#define FRD_TOOLS_JOB_FILES_H

#include "tools/job/file_walk.h"
#include "tools/job/section.h"

#define FRD_FILE_PLACEHOLDER "{file}"

/* How many names a list has, in which "\:" is a colon and ":" comes between two. */
uint32_t frd_names_count(const char *list);

/* One of those, in a directory unless that is NULL. False if it is too long. */
bool frd_names_path(char path[FRD_PATH_BYTES], const char *directory, const char *list,
                    uint32_t index);

void frd_job_path(char path[FRD_PATH_BYTES], const struct frd_job *job, uint32_t client,
                  uint32_t file);

/* A workload's `open`, for a plan whose source is a job. */
bool frd_job_open_files(struct frd_plan *plan, struct frd_error *error);

struct frd_file_walk frd_job_file_walk(const struct frd_plan *plan, uint32_t client, uint32_t file);

#endif
