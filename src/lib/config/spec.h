/*
 * What was asked for. A spec is a plain value, and does not change once it is parsed: a run
 * resolves a copy of it (resolve.h), and the record's `params` come from that copy.
 */
#ifndef FRD_CONFIG_SPEC_H
#define FRD_CONFIG_SPEC_H

#include "lib/backend/backend.h"
#include "lib/config/cache_goal.h"
#include "lib/config/labels.h"
#include "lib/config/programs.h"
#include "lib/pattern/layout.h"
#include "lib/stream/stream.h"

enum frd_direction {
    FRD_FORWARD,
    FRD_BACKWARD,
};

enum frd_timing {
    FRD_TIMING_ALL,
    FRD_TIMING_OFF,
};

enum frd_clock_choice {
    FRD_USE_BEST_CLOCK,
    FRD_USE_MONOTONIC_CLOCK,
};

enum frd_scan {
    FRD_SCAN_SEQ,
    FRD_SCAN_BITMAP,
    FRD_SCAN_INDEX,
};

/* The stated limits. docs/reference/limits.md lists them. */
enum {
    FRD_DISTANCE_LIMIT = 1000000,
    FRD_COMBINE_LIMIT = 1024,
    FRD_THREAD_LIMIT = 1024, /* for clients, for workers, and for all prefetch threads together */
    FRD_OPTION_LIMIT = 96,
    FRD_SETTING_LIMIT = 48,
};
#define FRD_USUAL_POOL_BYTES (128 * FRD_MIB)
#define FRD_READ_LIMIT_BYTES FRD_GIB
#define FRD_MEMORY_LIMIT_BYTES (2 * FRD_GIB)

/* What "none" gives in a 32-bit option. A 64-bit one gets FRD_UNKNOWN. */
#define FRD_NONE UINT32_MAX

/* Which bytes may be read, and in what state the page cache holds them. */
struct frd_target_spec {
    char file[FRD_PATH_BYTES];
    uint64_t offset;
    uint64_t size_bytes; /* 0: to the end */
    struct frd_cache_goal cache;
    enum frd_advice advice;
};

/* Which blocks are read, and in what order. */
struct frd_pattern_spec {
    char name[256];              /* with its parameters; "" for the program's own */
    char blocks[FRD_PATH_BYTES]; /* a file of block numbers */
    struct frd_block_size block_size;
    enum frd_direction direction;
    uint64_t count; /* 0: the pattern's natural length */
    uint64_t loops;
    bool no_repeat;
    bool is_shared; /* all clients take their blocks from one pattern */
    struct frd_script script;
};

/* Through which interface. */
struct frd_io_spec {
    const struct frd_backend *backend;
    struct frd_backend_options options;
    char device[512]; /* to simulate */
    bool direct;
    enum frd_order order;
    uint32_t batch; /* 0: whatever suits the order */
};

/* How far ahead of the consumer. */
struct frd_lookahead_spec {
    const struct frd_policy_type *policy;
    char policy_file[FRD_PATH_BYTES]; /* where it was loaded from, if it was */
    char settings[1024];
    uint32_t distance;
    uint32_t combine;
    uint32_t concurrency;
    enum frd_scan scan;
    bool full;
    char server[256]; /* whose limits apply; "" or "none" for no limits */
    uint64_t pool_bytes;
    char preload[FRD_PATH_BYTES];
};

/* What is done with each block that is delivered. */
struct frd_consumer_spec {
    uint64_t work_bytes;
    uint64_t work_time_ns; /* spent spinning */
    uint64_t think_ns;     /* spent asleep; no option sets it */
    bool checksum;
};

/* What other processes do to the disk meanwhile. 0 means that there is no such process. */
struct frd_load_spec {
    uint32_t neighbour_reads_per_second;
    uint64_t writer_bytes_per_second;
};

/* A rate that each client keeps by itself. No option sets it. */
struct frd_pace {
    double gap_ns;      /* the mean time between two arrivals; 0: there is no such rate */
    bool is_even;       /* or else they are Poisson's */
    uint32_t gap_bytes; /* a gap is for each so many bytes; 0: for each read */
};

/* By how many clients, for how long, and how it is timed and written down. */
struct frd_run_spec {
    uint32_t clients;
    uint64_t seed;
    uint64_t time_ns;     /* 0: no limit */
    uint64_t ramp_ns;     /* a warm-up before that, which is not counted */
    double rate;          /* arrivals a second over all clients; 0 reads flat out */
    struct frd_pace pace; /* in place of the rate */
    uint64_t delay_ns;    /* after the runs beside it have begun; no option sets it */
    bool stops_others;    /* its first client to finish stops them all; no option sets it */
    bool skips_errors;    /* it goes on after a medium's errors; no option sets it */
    uint64_t interval_ns; /* of the timeline; 0: none is kept */
    enum frd_timing timing;
    enum frd_clock_choice clock;
    char schedule[FRD_PATH_BYTES];
    char prepare[FRD_PATH_BYTES]; /* a shell command */
    struct frd_labels labels;
};

struct frd_spec {
    const struct frd_program *program;
    bool given[FRD_OPTION_LIMIT]; /* for each option that was set, by its place in the table */
    uint64_t default_hashes[FRD_OPTION_LIMIT]; /* of what each of those held before */
    struct frd_error error;                    /* the first refusal */

    struct frd_target_spec target;
    struct frd_pattern_spec pattern;
    struct frd_io_spec io;
    struct frd_lookahead_spec lookahead;
    struct frd_consumer_spec consumer;
    struct frd_load_spec load;
    struct frd_run_spec run;
};

void frd_spec_init(struct frd_spec *spec, const struct frd_program *program);

/* Whether the option was set, as opposed to left at its default. */
bool frd_spec_has(const struct frd_spec *spec, const char *name);

/* Whether it was set to a value other than its default, and than what its policy implies. */
bool frd_spec_changes(const struct frd_spec *spec, const char *name);

static inline bool frd_spec_has_arrivals(const struct frd_spec *spec)
{
    return spec->run.rate > 0 || spec->run.pace.gap_ns > 0;
}

static inline bool frd_spec_has_load(const struct frd_spec *spec)
{
    return spec->load.neighbour_reads_per_second > 0 || spec->load.writer_bytes_per_second > 0;
}

/* Refuses a policy from outside the library that it could not run. */
bool frd_policy_check(const struct frd_policy_type *type, struct frd_error *error);

#endif
