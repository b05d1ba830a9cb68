/* Hints blocks of relations, through a few descriptors that are soon closed again. */
#ifndef FRD_TOOLS_WAL_FOLLOW_RELATIONS_H
#define FRD_TOOLS_WAL_FOLLOW_RELATIONS_H

#include "lib/os/file.h"
#include "tools/wal/log/cluster.h"

enum {
    FRD_RELATION_FILE_LIMIT = 64
};

/* Zeroed, it holds nothing. */
struct frd_relations {
    struct frd_relation_file {
        struct frd_wal_relation relation;
        uint32_t part; /* which of the relation's files */
        struct frd_file file;
        uint64_t size_bytes;
        uint64_t last_use;
    } open[FRD_RELATION_FILE_LIMIT];
    uint32_t open_count;
    uint64_t uses;
};

/* For the main fork. False if the block does not exist, and on any other failure with the error. */
bool frd_relations_hint(struct frd_relations *relations, const struct frd_wal_cluster *cluster,
                        const struct frd_wal_reference *reference, struct frd_error *error);

/* Call it often: a dropped relation's file is not freed while we hold it. */
void frd_relations_close(struct frd_relations *relations);

#endif
