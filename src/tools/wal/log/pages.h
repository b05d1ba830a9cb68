/* The WAL as checked pages, whichever segment files and timelines they are in. */
#ifndef FRD_TOOLS_WAL_LOG_PAGES_H
#define FRD_TOOLS_WAL_LOG_PAGES_H

#include "lib/os/file.h"
#include "tools/wal/log/history.h"

enum {
    FRD_WAL_SHORT_HEADER_BYTES = 24,
    FRD_WAL_LONG_HEADER_BYTES = 40, /* on the first page of a segment */
    FRD_WAL_BUFFER_BYTES = 128 * 1024,
    FRD_WAL_NAME_DIGITS = 24, /* of a segment: its timeline, and then its position */
};

struct frd_wal_page {
    uint64_t lsn;
    const uint8_t *bytes; /* until the next page is asked for */
    uint32_t header_bytes;
    uint32_t continued_bytes; /* what is left of a record from an earlier page */
    bool abandons_record;     /* that record was cut short by a crash, and this page starts anew */
};

/* The caller sets the first two, sets `file.fd` to -1, and zeroes the rest. */
struct frd_wal_pages {
    const struct frd_wal_cluster *cluster;
    const char *directory;
    struct frd_error error; /* a file that is there and could not be read */

    struct frd_wal_history history;
    struct frd_file file;
    char path[FRD_PATH_BYTES]; /* of the segment last looked for */
    uint64_t segment_lsn;      /* 0: none has been */
    uint64_t timeline_end_lsn;

    uint64_t buffer_lsn;
    uint64_t buffer_bytes;
    uint8_t buffer[FRD_WAL_BUFFER_BYTES];
};

/* NULL, or what is wrong with the page that starts at `lsn`. */
const char *frd_wal_pages_get(struct frd_wal_pages *pages, uint64_t lsn, struct frd_wal_page *page);

/* Closes the segment and drops what was read, which a server may since have changed. */
void frd_wal_pages_forget(struct frd_wal_pages *pages);

/* Where the segment with this file name starts, or 0 if it is not a segment's name. */
uint64_t frd_wal_segment_lsn(const struct frd_wal_cluster *cluster, const char *name);

#endif
