/* A fio job file, as fio understands it. Nothing here touches the files that it would read. */
#ifndef FRD_TOOLS_JOB_JOBFILE_JOBFILE_H
#define FRD_TOOLS_JOB_JOBFILE_JOBFILE_H

#include "lib/base/error.h"
#include "lib/base/warning.h"
#include "lib/base/watch.h"
#include "tools/job/jobfile/share.h"

/* The stated limits. docs/jobs.md lists them. */
enum {
    FRD_SECTION_LIMIT = 256,
    FRD_JOB_LIMIT = 1024,
    FRD_JOB_NAME_LIMIT_BYTES = 127,
    FRD_INCLUDE_DEPTH_LIMIT = 8,
    FRD_JOB_TEXT_LIMIT_BYTES = 1 << 20,
    FRD_NOTE_LIMIT = 64,
};

enum frd_key {
    FRD_KEY_NAME,
    FRD_KEY_DIRECTORY,
    FRD_KEY_FILENAME,
    FRD_KEY_RW,
    FRD_KEY_KB_BASE,
    FRD_KEY_BS,
    FRD_KEY_BSRANGE,
    FRD_KEY_BSSPLIT,
    FRD_KEY_SIZE,
    FRD_KEY_IO_SIZE,
    FRD_KEY_OFFSET,
    FRD_KEY_OFFSET_INCREMENT,
    FRD_KEY_LOOPS,
    FRD_KEY_RUNTIME,
    FRD_KEY_TIME_BASED,
    FRD_KEY_RAMP_TIME,
    FRD_KEY_THINKTIME,
    FRD_KEY_NUMJOBS,
    FRD_KEY_THREAD,
    FRD_KEY_GROUP_REPORTING,
    FRD_KEY_NEW_GROUP,
    FRD_KEY_STONEWALL,
    FRD_KEY_IOENGINE,
    FRD_KEY_IODEPTH,
    FRD_KEY_DIRECT,
    FRD_KEY_INVALIDATE,
    FRD_KEY_FADVISE_HINT,
    FRD_KEY_NORANDOMMAP,
    FRD_KEY_RANDREPEAT,
    FRD_KEY_RANDSEED,
    FRD_KEY_RANDOM_DISTRIBUTION,
    FRD_KEY_FORCE_ASYNC,
    FRD_KEY_FIXEDBUFS,
    FRD_KEY_REGISTERFILES,
    FRD_KEY_SQTHREAD_POLL,
    FRD_KEY_COUNT,
};

/* The words of three keys, in the order of keys.c. */
enum frd_job_rw {
    FRD_RW_READ,
    FRD_RW_RANDREAD, /* all after it write */
};

enum frd_job_engine {
    FRD_ENGINE_PSYNC,
    FRD_ENGINE_SYNC,
    FRD_ENGINE_PVSYNC,
    FRD_ENGINE_PVSYNC2,
    FRD_ENGINE_NULL,
    FRD_ENGINE_LIBAIO,
    FRD_ENGINE_IO_URING,
};

enum frd_job_hint {
    FRD_HINT_NONE,
    FRD_HINT_BY_PATTERN,
    FRD_HINT_RANDOM,
    FRD_HINT_SEQUENTIAL,
    FRD_HINT_NOREUSE,
};

struct frd_place {
    const char *path;
    uint64_t line; /* in a note, 0 for the whole file */
};

struct frd_job_value {
    const char *key; /* as it was written; NULL for a default */
    const char *text;
    struct frd_place place;
    uint64_t number; /* a count, bytes, ns, 0 or 1, or a word's index */
    uint64_t upper;  /* of a range */
    bool is_percent;
    bool has_keyword; /* such as $pagesize, which makes fio compute the value */
};

/* One job section, with what it inherits from [global]. */
struct frd_section {
    const char *heading; /* what stands in the brackets */
    const char *name;    /* the same, unless it has name= */
    struct frd_place place;
    struct frd_job_value values[FRD_KEY_COUNT];
    struct frd_share shares[FRD_SHARE_LIMIT];
    uint32_t share_count;
    double theta;
    bool has_several_files; /* to fio, a second filename adds to the first */
};

/* Where the text comes from, so that a fuzzer can stand in for the machine. */
struct frd_job_source {
    FILE *(*open)(void *context, const char *path); /* NULL, with errno set */
    const char *(*variable)(void *context, const char *name);
    void *context;
};

struct frd_job_source frd_job_source_system(struct frd_watch *watch);

/* Zeroed, it is empty. It owns every string that it points to. */
struct frd_jobfile {
    struct frd_section *sections;
    uint32_t section_count;
    const char *notes[FRD_NOTE_LIMIT + 1]; /* up to a NULL */
    struct frd_warnings warnings;
    struct frd_place arithmetic_warning; /* the line that it names; no path until there is one */
    char **strings;
    uint64_t string_count;
};

/*
 * Takes the sections named in `only`, which ends with NULL, or all if it names none. Free the job
 * file whether or not this succeeds.
 */
bool frd_jobfile_read(struct frd_jobfile *jobfile, const char *path, const char *const *only,
                      const struct frd_job_source *source, struct frd_error *error);
void frd_jobfile_free(struct frd_jobfile *jobfile);

/* Something that the user may not expect. The same note is made only once. */
void frd_jobfile_note(struct frd_jobfile *jobfile, struct frd_place place, const char *format, ...)
    FRD_PRINTF(3, 4);

/* Sets an FRD_INVALID error that starts "PATH:LINE: ". */
void frd_place_refuse(struct frd_place place, struct frd_error *error, const char *format, ...)
    FRD_PRINTF(3, 4);

/* Says in words what a key's value was taken for. */
void frd_section_explain(const struct frd_section *section, enum frd_key key, char *text,
                         size_t bytes);

#endif
