/* A PostgreSQL data directory: what its control file says, and where its blocks are. */
#ifndef FRD_TOOLS_WAL_LOG_CLUSTER_H
#define FRD_TOOLS_WAL_LOG_CLUSTER_H

#include "lib/base/error.h"
#include "tools/wal/log/record.h"

/* The control file's own numbers. */
enum frd_wal_state {
    FRD_WAL_STARTING,
    FRD_WAL_SHUT_DOWN,
    FRD_WAL_SHUT_DOWN_IN_RECOVERY,
    FRD_WAL_SHUTTING_DOWN,
    FRD_WAL_CRASH_RECOVERY,
    FRD_WAL_ARCHIVE_RECOVERY, /* a standby too */
    FRD_WAL_PRODUCTION,
};

/* What differs between versions in the header of a WAL page. */
struct frd_wal_page_format {
    uint16_t magic;
    uint16_t known_flags;
    uint16_t abandons_flag; /* the record that this page should have continued was never finished */
};

struct frd_wal_cluster {
    const char *directory; /* the caller's string */
    uint32_t major;        /* 13 to 19 */
    uint32_t catalog_version;
    struct frd_wal_page_format page_format;
    uint64_t system_id;
    enum frd_wal_state state;

    /* The last checkpoint or restartpoint, or backup_label's, as that is where recovery starts. */
    uint64_t redo_lsn;
    uint64_t checkpoint_lsn;
    uint32_t timeline;
    uint64_t min_recovery_lsn; /* a standby has replayed at least this far; otherwise 0 */

    uint32_t block_bytes;
    uint32_t file_blocks; /* in each full file of a relation */
    uint32_t page_bytes;  /* of WAL */
    uint32_t segment_bytes;
};

/* Holds nothing open, so call it again for fresh positions. On failure `cluster` is as it was. */
bool frd_wal_cluster_read(struct frd_wal_cluster *cluster, const char *directory,
                          struct frd_error *error);

/* Which of its relation's files holds a block, and where. */
static inline uint32_t frd_wal_file_of(const struct frd_wal_cluster *cluster, uint32_t block)
{
    return block / cluster->file_blocks;
}

static inline uint64_t frd_wal_offset_of(const struct frd_wal_cluster *cluster, uint32_t block)
{
    return (uint64_t)(block % cluster->file_blocks) * cluster->block_bytes;
}

/* That file's path, starting with the cluster's directory. */
void frd_wal_path_of(const struct frd_wal_cluster *cluster,
                     const struct frd_wal_reference *reference, char path[FRD_PATH_BYTES]);

#endif
