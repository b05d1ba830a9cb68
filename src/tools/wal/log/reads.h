/* The reads that recovery would make for a stretch of WAL, as a workload. */
#ifndef FRD_TOOLS_WAL_LOG_READS_H
#define FRD_TOOLS_WAL_LOG_READS_H

#include "lib/base/watch.h"
#include "lib/pattern/access_list.h"
#include "tools/wal/log/filter.h"
#include "tools/wal/log/reader.h"

/* A stretch of WAL, as a command line gives it. Zeroed, it runs from the redo position on. */
struct frd_wal_stretch {
    uint64_t start_lsn;
    struct frd_wal_options options;
};

struct frd_wal_reads {
    struct frd_access_list workload; /* first, so that its hooks can find the rest */
    struct frd_wal_stretch stretch;  /* the caller sets this, and zeroes the rest */
    struct frd_wal_cluster cluster;

    uint64_t start_lsn;
    uint64_t end_lsn;
    uint64_t records;
    uint64_t references;
    uint64_t skipped[FRD_WAL_WANTED]; /* FRD_WAL_SKIP_NEW counts the blocks that do not exist */
};

/* Reads the cluster, and returns a reader at the start of the stretch. */
struct frd_wal_reader *frd_wal_open_stretch(struct frd_wal_cluster *cluster, const char *directory,
                                            const struct frd_wal_stretch *stretch,
                                            struct frd_error *error);

/* Free `reads->workload` afterwards, whatever happened. */
bool frd_wal_list_reads(struct frd_wal_reads *reads, const char *directory,
                        const struct frd_watch *watch, struct frd_error *error);

/* The `skipped` object of a record. */
void frd_wal_write_skipped(const uint64_t skipped[FRD_WAL_WANTED], struct frd_json *json);

#endif
