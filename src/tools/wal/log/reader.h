/*
 * Walks the WAL of PostgreSQL 13 to 19, in constant memory, while a server may be writing it.
 *
 *     struct frd_wal_cluster cluster;
 *     frd_wal_cluster_read(&cluster, directory, &error);
 *     reader = frd_wal_open(&cluster, &(struct frd_wal_options){0}, &error);
 *     while (frd_wal_next(reader, &record, &error) == FRD_WAL_RECORD)
 *         ...
 */
#ifndef FRD_TOOLS_WAL_LOG_READER_H
#define FRD_TOOLS_WAL_LOG_READER_H

#include "tools/wal/log/cluster.h"
#include "tools/wal/log/lsn.h"

struct frd_wal_options {
    const char *wal_directory; /* NULL: the cluster's pg_wal */
    uint64_t end_lsn;          /* read only the records that end by here; 0: all */
    /* For a caller that polls: at each end, look only a few pages on for proof of damage. */
    bool tailing;
};

enum frd_wal_step {
    FRD_WAL_RECORD,
    /* No more for now. The next call looks again at the same place, and for a new timeline. */
    FRD_WAL_END,
    /*
     * The error is set. An invalid or missing record is damage when it lies before `end_lsn` or the
     * cluster's checkpoint, or when a later page holds a valid one. A file that cannot be read ends
     * here too. The reader stays where it was, and may be asked again or moved.
     */
    FRD_WAL_DAMAGE,
    /* As for damage, but the WAL goes on in a compressed segment, which the error names. */
    FRD_WAL_COMPRESSED_SEGMENT,
};

struct frd_wal_reader;

/* Starts at the cluster's redo position. Copies both structs, and not their strings. */
struct frd_wal_reader *frd_wal_open(const struct frd_wal_cluster *cluster,
                                    const struct frd_wal_options *options, struct frd_error *error);

/* The next record will be the first that starts at or after `lsn`. Does no I/O. */
void frd_wal_seek(struct frd_wal_reader *reader, uint64_t lsn);

enum frd_wal_step frd_wal_next(struct frd_wal_reader *reader, struct frd_wal_record *record,
                               struct frd_error *error);

/* The end of the last record returned, or the place last sought. */
uint64_t frd_wal_position(const struct frd_wal_reader *reader);

void frd_wal_close(struct frd_wal_reader *reader);

#endif
