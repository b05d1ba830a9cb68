/* What specs.c and reads.c share. */
#ifndef FRD_TOOLS_JOB_DRAFT_H
#define FRD_TOOLS_JOB_DRAFT_H

#include "tools/job/section.h"

/* One section on its way to a spec, which began as a copy of the command line's. */
struct draft {
    struct frd_jobfile *jobfile;
    const struct frd_section *section;
    const struct frd_job_value *values;
    struct frd_job *job;
    struct frd_spec *spec; /* the job's */
};

static inline bool is_left_to_job(const struct draft *draft, enum frd_key key)
{
    return draft->job->replaced_by[key] == NULL;
}

static inline void note(const struct draft *draft, enum frd_key key, const char *text)
{
    const struct frd_job_value *const value = &draft->values[key];
    frd_jobfile_note(draft->jobfile, value->place, "%s%s%.100s %s", value->key,
                     value->text[0] != '\0' ? "=" : "", value->text, text);
}

/* A note that the key's value has no effect. */
static inline void set_aside(const struct draft *draft, enum frd_key key, const char *why)
{
    draft->job->why_unused[key] = why;
    note(draft, key, why);
}

/* Fills in the job's files and its shape: what it reads, and in what order. */
bool frd_draft_reads(const struct draft *draft, struct frd_error *error);

#endif
