/*
 * What the parser's files share. Calls go one way:
 *
 *     jobfile.c → keys.c → numbers.c → foreign.c → messages.c → storage.c
 */
#ifndef FRD_TOOLS_JOB_JOBFILE_PARSER_H
#define FRD_TOOLS_JOB_JOBFILE_PARSER_H

#include "tools/job/jobfile/jobfile.h"

/* What has appeared since the last [NAME] or [global]. */
struct frd_seen {
    bool units;
    bool filename;
};

/* One KEY=VALUE line on its way into a section. */
struct frd_job_entry {
    struct frd_jobfile *jobfile;
    struct frd_section *section;
    struct frd_job_value value;
    bool is_free_text; /* any character may stand in the value */
    struct frd_seen *seen;
    struct frd_error *error;
};

/* ---- storage.c ---- */

/* A copy that lasts as long as the job file, or NULL without memory. */
const char *frd_jobfile_keep(struct frd_jobfile *jobfile, const char *text);

/* ---- messages.c ---- */

/* Sets an error that starts "PATH:LINE: KEY=VALUE: ". */
void frd_entry_refuse(const struct frd_job_entry *entry, const char *format, ...) FRD_PRINTF(2, 3);
#define FRD_REFUSE(...) (frd_entry_refuse(__VA_ARGS__), false)

/* ---- keys.c ---- */

void frd_section_preset(struct frd_section *section);
bool frd_entry_apply(struct frd_job_entry *entry);

/* ---- foreign.c ---- */

/* Notes or refuses a key that is not among `ours`, which are names with spaces between. */
bool frd_entry_foreign(const struct frd_job_entry *entry, const char *ours);

/* The place of `name` among such names, in either case, or -1. */
int frd_name_index(const char *names, const char *name);

/* ---- numbers.c ---- */

/* `text` is the entry's value, or a part of it. */
bool frd_entry_number(const struct frd_job_entry *entry, const char *text, uint64_t *number);
bool frd_entry_time(const struct frd_job_entry *entry, uint64_t usual_unit_ns, uint64_t *ns);

#endif
