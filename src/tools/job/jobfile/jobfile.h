/* A fio job file, as fio understands it. Nothing here touches the files that it would read. */
#ifndef FRD_TOOLS_JOB_JOBFILE_JOBFILE_H
#define FRD_TOOLS_JOB_JOBFILE_JOBFILE_H

#include "lib/base/error.h"
#include "lib/base/units.h"
#include "lib/base/warning.h"
#include "lib/base/watch.h"
#include "tools/job/jobfile/share.h"
#include "tools/job/jobfile/skew.h"

/* The stated limits. docs/reference/limits.md lists them. */
enum {
    FRD_SECTION_LIMIT = 256,
    FRD_JOB_LIMIT = 1024,
    FRD_JOB_NAME_LIMIT_BYTES = 127,
    FRD_INCLUDE_DEPTH_LIMIT = 8,
    FRD_JOB_TEXT_LIMIT_BYTES = 1 << 20,
    FRD_NOTE_LIMIT = 64,
    FRD_JOB_FILE_LIMIT = 65536, /* of one section, over all its clients */
};

enum frd_key {
    FRD_KEY_NAME,
    FRD_KEY_DIRECTORY,
    FRD_KEY_FILENAME,
    FRD_KEY_FILENAME_FORMAT,
    FRD_KEY_OPENDIR,
    FRD_KEY_NRFILES,
    FRD_KEY_READ_IOLOG,
    FRD_KEY_REPLAY_NO_STALL,
    FRD_KEY_OPENFILES,
    FRD_KEY_FILE_SERVICE_TYPE,
    FRD_KEY_RW,
    FRD_KEY_RWMIXREAD,
    FRD_KEY_KB_BASE,
    FRD_KEY_BS,
    FRD_KEY_BSRANGE,
    FRD_KEY_BSSPLIT,
    FRD_KEY_BLOCKALIGN,
    FRD_KEY_SIZE,
    FRD_KEY_FILESIZE,
    FRD_KEY_IO_SIZE,
    FRD_KEY_NUMBER_IOS,
    FRD_KEY_OFFSET,
    FRD_KEY_OFFSET_INCREMENT,
    FRD_KEY_LOOPS,
    FRD_KEY_RUNTIME,
    FRD_KEY_TIME_BASED,
    FRD_KEY_RAMP_TIME,
    FRD_KEY_THINKTIME,
    FRD_KEY_STARTDELAY,
    FRD_KEY_RATE,
    FRD_KEY_RATE_IOPS,
    FRD_KEY_RATE_MIN,
    FRD_KEY_RATE_IOPS_MIN,
    FRD_KEY_RATE_PROCESS,
    FRD_KEY_FLOW,
    FRD_KEY_EXITALL,
    FRD_KEY_CONTINUE_ON_ERROR,
    FRD_KEY_CPUS_ALLOWED,
    FRD_KEY_CPUS_ALLOWED_POLICY,
    FRD_KEY_NUMJOBS,
    FRD_KEY_THREAD,
    FRD_KEY_GROUP_REPORTING,
    FRD_KEY_NEW_GROUP,
    FRD_KEY_STONEWALL,
    FRD_KEY_IOENGINE,
    FRD_KEY_IODEPTH,
    FRD_KEY_BATCH_SUBMIT,
    FRD_KEY_BATCH_COMPLETE_MIN,
    FRD_KEY_BATCH_COMPLETE_MAX,
    FRD_KEY_IODEPTH_LOW,
    FRD_KEY_IO_SUBMIT_MODE,
    FRD_KEY_DIRECT,
    FRD_KEY_INVALIDATE,
    FRD_KEY_FADVISE_HINT,
    FRD_KEY_NORANDOMMAP,
    FRD_KEY_RANDREPEAT,
    FRD_KEY_RANDSEED,
    FRD_KEY_RANDOM_DISTRIBUTION,
    FRD_KEY_RANDOM_GENERATOR,
    FRD_KEY_FORCE_ASYNC,
    FRD_KEY_FIXEDBUFS,
    FRD_KEY_REGISTERFILES,
    FRD_KEY_SQTHREAD_POLL,

    /* From here on, they only shape fio's outputs. */
    FRD_KEY_WRITE_LAT_LOG,
    FRD_KEY_WRITE_BW_LOG,
    FRD_KEY_WRITE_IOPS_LOG,
    FRD_KEY_STATS,
    FRD_KEY_PER_JOB_LOGS,
    FRD_KEY_LOG_AVG_MSEC,
    FRD_KEY_LOG_WINDOW_VALUE,
    FRD_KEY_LOG_OFFSET,
    FRD_KEY_LOG_ALTERNATE_EPOCH,
    FRD_KEY_BWAVGTIME,
    FRD_KEY_IOPSAVGTIME,
    FRD_KEY_DESCRIPTION,
    FRD_KEY_DISK_UTIL,
    FRD_KEY_PERCENTILE_LIST,
    FRD_KEY_CLAT_PERCENTILES,
    FRD_KEY_LAT_PERCENTILES,
    FRD_KEY_SLAT_PERCENTILES,
    FRD_KEY_COUNT,
};

/* The words of some keys, in the order of keys.c. */
enum frd_job_tolerance {
    FRD_TOLERATE_NONE,
    FRD_TOLERATE_0,
    FRD_TOLERATE_WRITE,
    FRD_TOLERATE_VERIFY,
    FRD_TOLERATE_READ, /* from here on, each includes reads */
};

enum frd_job_rw {
    FRD_RW_READ,
    FRD_RW_RANDREAD,
    FRD_RW_MIXED, /* these three may write, and all after them do */
    FRD_RW_READWRITE,
    FRD_RW_RANDRW,
};

enum frd_job_window_value {
    FRD_WINDOW_MEAN,
    FRD_WINDOW_MAX,
    FRD_WINDOW_BOTH,
};

enum frd_job_engine {
    FRD_ENGINE_PSYNC,
    FRD_ENGINE_SYNC,
    FRD_ENGINE_PVSYNC,
    FRD_ENGINE_PVSYNC2,
    FRD_ENGINE_NULL,
    FRD_ENGINE_MMAP,
    FRD_ENGINE_LIBAIO, /* from here on, they keep a queue */
    FRD_ENGINE_AIO,
    FRD_ENGINE_IO_URING,
    FRD_ENGINE_POSIXAIO,
};

enum frd_job_generator {
    FRD_GENERATOR_TAUSWORTHE,
    FRD_GENERATOR_TAUSWORTHE64,
    FRD_GENERATOR_LFSR,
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
    uint64_t line; /* 0 for the whole file, or for the command line */
};

struct frd_job_value {
    const char *key; /* as it was written; NULL for a default */
    const char *text;
    struct frd_place place;
    uint64_t number; /* a count, bytes, ns, 0 or 1, or a word's index */
    uint64_t upper;  /* of a range; or what follows a word and a colon, in two's complement */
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
    struct frd_skew skew;
    bool
        has_late_directory; /* it came after a filename from [global], which it does not apply to */
};

/* An option as it was written, whether or not foreread has it. */
struct frd_written_option {
    uint32_t section; /* its index, or FRD_GLOBAL_SECTION */
    const char *key;  /* fio's first name for it */
    const char *text;
};
#define FRD_GLOBAL_SECTION UINT32_MAX

/* What to read. Each list ends with NULL. */
struct frd_job_texts {
    const char *const *options; /* "KEY=VALUE" from fio's command line, where `name` begins a job */
    const char *const *paths;   /* of job files, each of which waits for the one before */
    const char *const *only;    /* the sections to take; all, if it names none */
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
    struct frd_written_option *written;
    uint64_t written_count;
    const char **paths; /* of the files that were read, included ones too */
    uint64_t path_count;
};

/* Free the job file whether or not this succeeds. */
bool frd_jobfile_read(struct frd_jobfile *jobfile, struct frd_job_texts texts,
                      const struct frd_job_source *source, struct frd_error *error);
void frd_jobfile_free(struct frd_jobfile *jobfile);

/* Something that the user may not expect. The same note is made only once. */
void frd_jobfile_note(struct frd_jobfile *jobfile, struct frd_place place, const char *format, ...)
    FRD_PRINTF(3, 4);

/* ":12", or "" for no line. */
struct frd_shown frd_place_line(struct frd_place place);

/* Sets an FRD_INVALID error that starts "PATH:LINE: ". */
void frd_place_refuse(struct frd_place place, struct frd_error *error, const char *format, ...)
    FRD_PRINTF(3, 4);

/* The place of `name` among names with spaces between, in either case; or -1. */
int frd_name_index(const char *names, const char *name);

enum frd_fio_option {
    FRD_NOT_FIOS,
    FRD_FIO_FLAG,  /* on a command line, it takes a value only after "=" */
    FRD_FIO_VALUE, /* it may take the next word */
};

enum {
    FRD_KEY_NAME_BYTES = 40
};

/* As the job has it, or else fio's default. */
static inline const char *frd_section_text(const struct frd_section *section, enum frd_key key,
                                           const char *usual)
{
    return section->values[key].text != NULL ? section->values[key].text : usual;
}

/* Of any job option of fio's, whether or not foreread has it. */
enum frd_fio_option frd_fio_option_named(const char *name);

/* Whether its value may be a secret, and so must stay out of errors and records. */
bool frd_fio_option_is_private(const char *name);

/* False unless `name` is the start of exactly one option's name. Then it completes it. */
bool frd_fio_option_complete(char name[FRD_KEY_NAME_BYTES]);

/* Says in words what a key's value was taken for. */
void frd_section_explain(const struct frd_section *section, enum frd_key key, char *text,
                         size_t bytes);

#endif
