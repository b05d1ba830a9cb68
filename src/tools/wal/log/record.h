/* One WAL record, as far as prefetching cares: the blocks that it names. */
#ifndef FRD_TOOLS_WAL_LOG_RECORD_H
#define FRD_TOOLS_WAL_LOG_RECORD_H

#include "lib/base/base.h"

enum frd_wal_fork {
    FRD_WAL_MAIN,
    FRD_WAL_FSM,
    FRD_WAL_VM,
    FRD_WAL_INIT,
    FRD_WAL_FORKS,
};

enum frd_wal_flag {
    FRD_WAL_IMAGE = 1 << 0,      /* the record carries the whole page */
    FRD_WAL_VERIFY = 1 << 1,     /* but only for wal_consistency_checking */
    FRD_WAL_COMPRESSED = 1 << 2, /* the image is compressed */
    FRD_WAL_WILL_INIT = 1 << 3,  /* replay starts from an empty page */
};

struct frd_wal_relation {
    uint32_t tablespace;
    uint32_t database;
    uint32_t number; /* of its file, which need not be its OID */
};

struct frd_wal_reference {
    struct frd_wal_relation relation;
    uint32_t block;
    enum frd_wal_fork fork;
    uint32_t flags;
};

/* The places of the fields in a record's header. */
enum {
    FRD_WAL_LENGTH_AT = 0,
    FRD_WAL_PREVIOUS_AT = 8,
    FRD_WAL_INFO_AT = 16,
    FRD_WAL_MANAGER_AT = 17,
    FRD_WAL_CRC_AT = 20,
};

/* Blocks that are not there until a record has been replayed. */
struct frd_wal_span {
    struct frd_wal_relation relation; /* number 0: the whole database */
    uint32_t first_block;
};

enum frd_wal_effect {
    FRD_WAL_PLAIN,
    FRD_WAL_SWITCHES, /* the rest of the segment is unused */
    FRD_WAL_RENEWS,   /* creates a database or a main fork, or truncates one: see `renewed` */
};

enum {
    FRD_WAL_REFERENCE_LIMIT = 33,
    FRD_WAL_RECORD_HEADER_BYTES = 24,
    /* Holds the headers of every reference, so nothing more of a record need be kept. */
    FRD_WAL_RECORD_FRONT_BYTES = 1024,
};

struct frd_wal_record {
    uint64_t lsn;
    uint64_t end_lsn; /* the server's replay position once it has replayed this record */
    enum frd_wal_effect effect;
    struct frd_wal_span renewed;
    uint32_t reference_count;
    struct frd_wal_reference references[FRD_WAL_REFERENCE_LIMIT];
};

/*
 * Fills in all but the positions. `front` is the record's start: all of it, or
 * FRD_WAL_RECORD_FRONT_BYTES. False if its parts do not add up to `length_bytes`.
 */
bool frd_wal_decode(const uint8_t *front, uint32_t length_bytes, uint32_t major,
                    struct frd_wal_record *record);

const char *frd_wal_fork_name(enum frd_wal_fork fork);

static inline bool frd_wal_same_relation(struct frd_wal_relation a, struct frd_wal_relation b)
{
    return a.number == b.number && a.database == b.database && a.tablespace == b.tablespace;
}

#endif
