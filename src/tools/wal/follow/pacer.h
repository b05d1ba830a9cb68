/* Finds the replay position from the best source available. A source may lag, but never leads. */
#ifndef FRD_TOOLS_WAL_FOLLOW_PACER_H
#define FRD_TOOLS_WAL_FOLLOW_PACER_H

#include "tools/wal/follow/link.h"
#include "tools/wal/log/cluster.h"

enum frd_pace_source {
    FRD_PACE_LIBPQ,
    FRD_PACE_PROCESS, /* the startup process's segment, refined by the control file */
    FRD_PACE_CONTROL_FILE,
    FRD_PACE_SOURCES,
    FRD_PACE_NONE = FRD_PACE_SOURCES,
};

struct frd_pacer {
    /* What it has found. */
    enum frd_pace_source source;
    uint64_t replay_lsn; /* FRD_UNKNOWN with no source, or when the server is not in recovery */
    struct frd_link_status link_status;
    struct frd_wal_cluster cluster;
    struct frd_server server;
    struct frd_error control_error; /* if the last reading of the control file failed */

    struct frd_link *link; /* may be NULL */
    uint64_t began_ns, next_look_ns, next_ask_ns, next_search_ns;

    /* Of this run of the server. */
    int32_t startup_pid;
    uint64_t segment_lsn;
    uint64_t first_min_recovery_lsn;
    uint64_t answered_lsn;
};

/* The link stays the caller's. */
void frd_pacer_start(struct frd_pacer *pacer, const struct frd_wal_cluster *cluster,
                     struct frd_link *link);

/* Cheap enough to call every few hints. It asks the server less often when `is_idle`. */
void frd_pacer_update(struct frd_pacer *pacer, bool is_idle);

const char *frd_pace_source_name(enum frd_pace_source source);

#endif
