/* Compressed segments, which we cannot read, and must not take for the end of the WAL. */
#ifndef FRD_TOOLS_WAL_LOG_COMPRESSED_H
#define FRD_TOOLS_WAL_LOG_COMPRESSED_H

#include "tools/wal/log/pages.h"

struct frd_wal_compressed {
    uint64_t segment_lsn; /* 0 if there is none */
    char name[256];
};

/* The first segment that may hold WAL at or after `lsn`, and exists only in compressed form. */
struct frd_wal_compressed frd_wal_find_compressed(const struct frd_wal_pages *pages, uint64_t lsn);

#endif
