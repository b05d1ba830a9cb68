/* What should I set on this machine? docs/tune.md has the method. */
#ifndef FRD_TOOLS_TUNE_TUNE_H
#define FRD_TOOLS_TUNE_TUNE_H

#include "lib/os/watched.h"
#include "lib/run/run.h"
#include "tools/common/estimate.h"

enum frd_tune_pattern {
    FRD_TUNE_RANDOM,
    FRD_TUNE_BACKWARD,
    FRD_TUNE_FORWARD,
    FRD_TUNE_PATTERNS,
};

struct frd_io_config {
    const struct frd_backend *backend; /* NULL: there is none */
    bool direct;
    uint32_t distance;
    uint32_t combine;
};

enum {
    FRD_TUNE_ROUNDS = 15,
    FRD_CANDIDATE_LIMIT = 20,
};

struct frd_candidate {
    struct frd_io_config way;
    bool is_out;
    uint32_t runs;
    double block_ns[FRD_TUNE_ROUNDS]; /* each run's time for one block, as is the next */
    double cpu_ns[FRD_TUNE_ROUNDS];
};

/* Candidates that are run in turn, cheapest first. */
struct frd_candidates {
    struct frd_candidate each[FRD_CANDIDATE_LIMIT];
    size_t count;
};

enum frd_effect {
    FRD_NOT_MEASURED,
    FRD_HELPS,
    FRD_DOES_NOT_HELP,
    FRD_HURTS,
    FRD_TOO_NOISY,
};

/* For one pattern. The candidates' runs are the confirming ones. */
struct frd_answer_for {
    enum frd_effect effect; /* of prefetching, against the best way without it */
    struct frd_estimate prefetch_gain;
    struct frd_candidate best;
    struct frd_candidate plain;
    struct frd_estimate gain; /* of `best` over `plain` */

    /* The evidence for PostgreSQL's settings. */
    struct frd_candidates ways;
    struct frd_candidates combines;
    struct frd_candidate buffered; /* the best buffered way, at its smallest good distance */
};

struct frd_fit {
    char device[160]; /* "" if there is none */
    double worst_error;
};

struct frd_tuning {
    /* The caller's. */
    struct frd_spec base; /* of random-read: the file, block size, seed, and backend if given */
    uint64_t budget_ns;
    const struct frd_watch *watch;
    struct frd_output records; /* may be closed */

    time_t started;
    uint64_t began_ns;
    uint64_t prepare_ns; /* that the command of --prepare has taken */
    struct frd_error error;
    struct frd_warnings warnings;
    struct frd_host host;
    struct frd_disk disk;
    uint64_t file_bytes;
    uint64_t runs;
    uint64_t run_ns; /* the length of each */
    uint64_t elapsed_ns;
    char unavailable[160]; /* the ways that cannot run here */
    struct frd_answer_for answers[FRD_TUNE_PATTERNS];
    struct frd_fit fit;
};

/* A fit that is further off than this at some distance is poor. */
#define FRD_FIT_TOLERANCE 0.25

/*
 * Backends with these traits are tried only when they are named, and give no advice to PostgreSQL.
 * A mapping would win by copying nothing, and a serial backend has no queue to tune.
 */
#define FRD_TRAITS_TUNED_APART (FRD_MAPS_FILES | FRD_SERIAL)

/* Starts the clock. The caller then sets its part. */
void frd_tuning_init(struct frd_tuning *tuning);

/* How much of the budget has gone. */
uint64_t frd_tuning_spent_ns(const struct frd_tuning *tuning);

void frd_tune(struct frd_tuning *tuning);

/* Medians. They are NAN without runs, or where CPU time is unknown. */
double frd_candidate_ns(const struct frd_candidate *candidate);
double frd_candidate_cpu_ns(const struct frd_candidate *candidate);

/* The index of the first candidate that is as good as the best; `count` if none ran. */
size_t frd_candidates_enough(const struct frd_candidates *candidates);

/* Enough for every read to have a thread, within reason. */
uint32_t frd_io_config_workers(struct frd_io_config way);

#endif
