/*
 * What the parser's files share. Calls go one way:
 *
 *     jobfile.c → keys.c → values.c → distribution.c → numbers.c → foreign.c → messages.c
 */
#ifndef FRD_TOOLS_JOB_JOBFILE_PARSER_H
#define FRD_TOOLS_JOB_JOBFILE_PARSER_H

#include "tools/job/jobfile/jobfile.h"

/* What has appeared since the last [NAME] or [global]. */
struct frd_seen {
    bool units;
    bool filename;
    bool inherits_filename; /* before that */
};

/* One KEY=VALUE line on its way into a section. */
struct frd_job_entry {
    struct frd_jobfile *jobfile;
    struct frd_section *section;
    enum frd_key key; /* once its name is known */
    struct frd_job_value value;
    bool is_free_text; /* any character may stand in the value */
    struct frd_seen *seen;
    struct frd_error *error;
};

/* ---- messages.c ---- */

/* Sets an error that starts "PATH:LINE: KEY=VALUE: ". */
void frd_entry_refuse(const struct frd_job_entry *entry, const char *format, ...) FRD_PRINTF(2, 3);
#define FRD_REFUSE(...) (frd_entry_refuse(__VA_ARGS__), false)

/* ---- keys.c ---- */

void frd_section_preset(struct frd_section *section);
bool frd_entry_apply(struct frd_job_entry *entry);

/* The first of an option's names, in `name`. */
void frd_key_spell(const char *written, char name[FRD_KEY_NAME_BYTES]);

/* ---- foreign.c ---- */

/* Notes or refuses a key that is not among `ours`, which are names with spaces between. */
bool frd_entry_foreign(const struct frd_job_entry *entry, const char *ours);

struct frd_foreign_keys {
    const char *names;
    const char *harmless; /* values with which fio behaves as we do; "*" for any; or NULL */
    const char *shapes;   /* if it is passed over with a note, all that it bears on */
    const char *reason;   /* if it is refused, why */
};

/* Ends with a row without names. */
extern const struct frd_foreign_keys frd_foreign_keys[];
const char *frd_next_name(const char *name);

/* ---- values.c ---- */

enum frd_value_kind {
    FRD_AS_TEXT,
    FRD_AS_OPTIONAL_TEXT,
    FRD_AS_SWITCH,
    FRD_AS_WORD,
    FRD_AS_SUFFIXED_WORD,
    FRD_AS_WINDOW_VALUE,
    FRD_AS_COUNT,
    FRD_AS_RATE,
    FRD_AS_FILE_SIZE,
    FRD_AS_BYTES, /* or a percentage */
    FRD_AS_SECONDS,
    FRD_AS_MICROSECONDS,
    FRD_AS_BLOCK,
    FRD_AS_RANGE,
    FRD_AS_SPLIT,
    FRD_AS_DISTRIBUTION,
};

struct frd_key_rule {
    const char *names;
    enum frd_value_kind kind;
    uint64_t preset;
    uint64_t min;
    uint64_t max;
    const char *words;
};

/* `text` is a copy of the value, to cut up. */
bool frd_entry_value(struct frd_job_entry *entry, const struct frd_key_rule *rule, char *text);

/* ---- distribution.c ---- */

/* `text` is a copy of the value, to cut up. */
bool frd_entry_distribution(struct frd_job_entry *entry, char *text);

/* ---- numbers.c ---- */

/* Ends `text` at the first of `marks`, and returns what follows, or NULL. */
char *frd_cut(char *text, const char *marks);

/* `text` is the entry's value, or a part of it. */
bool frd_entry_number(const struct frd_job_entry *entry, const char *text, uint64_t *number);
bool frd_entry_time(const struct frd_job_entry *entry, uint64_t usual_unit_ns, uint64_t *ns);

#endif
