/* Runs beside a recovering server, and hints the blocks that the WAL just ahead of replay names. */
#ifndef FRD_TOOLS_WAL_FOLLOW_FOLLOW_H
#define FRD_TOOLS_WAL_FOLLOW_FOLLOW_H

#include <stdio.h>
#include <time.h>

#include "lib/base/watch.h"
#include "lib/config/labels.h"
#include "lib/os/process.h"
#include "tools/wal/follow/pacer.h"
#include "tools/wal/log/filter.h"

struct frd_follow_options {
    const char *directory;
    const char *wal_directory; /* NULL: pg_wal */
    const char *conninfo;      /* NULL: libpq's defaults */
    bool connects;
    uint64_t window_bytes;
    uint64_t start_lsn; /* or FRD_UNKNOWN */
    uint64_t time_ns;   /* or FRD_UNKNOWN */
    struct frd_labels labels;
};

/* Scripts match on the codes, so a code never changes. */
enum frd_follow_warning {
    FRD_FOLLOW_NO_CONNECTION,
    FRD_FOLLOW_WRONG_SERVER,
    FRD_FOLLOW_NARROW_WINDOW,
    FRD_FOLLOW_WAL_UNREADABLE,
    FRD_FOLLOW_HINT_FAILED,
    FRD_FOLLOW_HINTS_IGNORED,
    FRD_FOLLOW_WARNINGS,
};

extern const char *const frd_follow_warning_codes[FRD_FOLLOW_WARNINGS];

struct frd_follow_result {
    time_t started;
    struct frd_error error;
    bool ran;
    uint32_t major;

    /* As they last were. */
    enum frd_pace_source source;
    uint64_t replay_lsn; /* or FRD_UNKNOWN */
    uint64_t read_lsn;   /* every record before it has been dealt with; or FRD_UNKNOWN */

    uint64_t elapsed_ns;
    uint64_t source_ns[FRD_PACE_SOURCES];
    struct frd_usage usage;
    uint64_t records, references, hints;
    uint64_t skipped[FRD_WAL_WANTED], failed_hints;
    uint64_t overtaken, overtaken_bytes, rewinds;
    uint64_t max_lead_bytes; /* or FRD_UNKNOWN */
    char warnings[FRD_FOLLOW_WARNINGS][768];
};

struct frd_follow_listener {
    const struct frd_watch *watch;
    void (*note)(const char *message); /* the source, or the server's role, has changed */
    void (*warn)(const char *code, const char *message);                 /* once for each kind */
    void (*tick)(const struct frd_follow_result *so_far, void *context); /* many times a second */
    void *context;
};

/* A result for a run that has not begun. */
void frd_follow_result_start(struct frd_follow_result *result);

/* Returns when the watch says stop, when the time is up, or on an error. */
void frd_follow(const struct frd_follow_options *options,
                const struct frd_follow_listener *listener, struct frd_follow_result *result);

void frd_follow_write(const struct frd_follow_options *options,
                      const struct frd_follow_result *result, FILE *out);

#endif
