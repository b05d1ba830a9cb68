/* The chain of timelines that recovery would follow: the newest that holds the last checkpoint. */
#ifndef FRD_TOOLS_WAL_LOG_HISTORY_H
#define FRD_TOOLS_WAL_LOG_HISTORY_H

#include "tools/wal/log/cluster.h"

enum {
    FRD_WAL_TIMELINE_LIMIT = 1024 /* of a longer chain, the oldest are forgotten */
};

struct frd_wal_timeline {
    uint32_t id;
    uint64_t end_lsn; /* where the next branches off; UINT64_MAX for the last */
};

/* Zeroed, it has read nothing. */
struct frd_wal_history {
    struct frd_wal_timeline timelines[FRD_WAL_TIMELINE_LIMIT]; /* oldest first */
    uint32_t count;
    uint32_t newest_seen;
};

/* Reads the history files that have appeared in `directory` since the last call. */
bool frd_wal_history_update(struct frd_wal_history *history, const struct frd_wal_cluster *cluster,
                            const char *directory, struct frd_error *error);

#endif
