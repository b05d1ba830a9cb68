/* Which references recovery reads from disk, by the rules of PostgreSQL's recovery prefetcher. */
#ifndef FRD_TOOLS_WAL_LOG_FILTER_H
#define FRD_TOOLS_WAL_LOG_FILTER_H

#include "tools/wal/log/record.h"

/* A reference gets the first of these that applies. */
enum frd_wal_verdict {
    FRD_WAL_SKIP_FORK,   /* not the main fork */
    FRD_WAL_SKIP_IMAGE,  /* the record carries the page */
    FRD_WAL_SKIP_INIT,   /* the page starts empty */
    FRD_WAL_SKIP_NEW,    /* a record still to be replayed creates or truncates it */
    FRD_WAL_SKIP_REPEAT, /* the same block as one of the last four that passed */
    FRD_WAL_WANTED,      /* if the block exists, which the caller finds out */
};

enum {
    FRD_WAL_RECENT_BLOCKS = 4,
    FRD_WAL_PENDING_LIMIT = 64, /* past this the oldest is forgotten, which costs a useless hint */
};

/* Zeroed, it has seen nothing. Zero it again after a seek. */
struct frd_wal_filter {
    struct frd_wal_reference recent[FRD_WAL_RECENT_BLOCKS];
    uint32_t next_recent;
    struct frd_wal_pending {
        struct frd_wal_span span;
        uint64_t end_lsn;
    } pending[FRD_WAL_PENDING_LIMIT];
    uint32_t pending_count;
};

/* Call this for every record, before asking about its references. */
void frd_wal_filter_note(struct frd_wal_filter *filter, const struct frd_wal_record *record,
                         uint64_t replayed_lsn);

enum frd_wal_verdict frd_wal_filter_classify(struct frd_wal_filter *filter,
                                             const struct frd_wal_reference *reference);

#endif
