#include "tools/wal/follow/relations.h"

#include <string.h>

static struct frd_relation_file *find(struct frd_relations *relations,
                                      struct frd_wal_relation relation, uint32_t part)
{
    for (uint32_t i = 0; i < relations->open_count; i++)
        if (relations->open[i].part == part &&
            frd_wal_same_relation(relations->open[i].relation, relation))
            return &relations->open[i];
    return NULL;
}

static struct frd_relation_file *make_room(struct frd_relations *relations)
{
    if (relations->open_count < FRD_RELATION_FILE_LIMIT)
        return &relations->open[relations->open_count++];

    struct frd_relation_file *oldest = &relations->open[0];
    for (uint32_t i = 1; i < relations->open_count; i++)
        if (relations->open[i].last_use < oldest->last_use)
            oldest = &relations->open[i];
    frd_file_close(&oldest->file);
    return oldest;
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool open_file(struct frd_file *file, const struct frd_wal_cluster *cluster,
                      const struct frd_wal_reference *reference, struct frd_error *error)
{
    char path[FRD_PATH_BYTES];
    frd_wal_path_of(cluster, reference, path);
    if (is_missing(path))
        return false;

    struct frd_error cause = {0};
    const bool opened = frd_file_open(file, path, false, &cause);
    file->path = "a relation's file";
    if (!opened && !is_missing(path))
        frd_error_merge(error, &cause);
    return opened;
}

bool frd_relations_hint(struct frd_relations *relations, const struct frd_wal_cluster *cluster,
                        const struct frd_wal_reference *reference, struct frd_error *error)
{
    const uint32_t part = frd_wal_file_of(cluster, reference->block);
    struct frd_relation_file *held = find(relations, reference->relation, part);
    if (held == NULL) {
        struct frd_file file;
        if (!open_file(&file, cluster, reference, error))
            return false;
        held = make_room(relations);
        *held = (struct frd_relation_file){reference->relation, part, file, 0, 0};
    }
    held->last_use = ++relations->uses;

    /* Replay may have extended the file since we last looked. */
    const uint64_t offset = frd_wal_offset_of(cluster, reference->block);
    struct frd_file_facts facts;
    if (offset >= held->size_bytes && frd_file_inspect(&held->file, &facts, error))
        held->size_bytes = facts.size_bytes;
    if (offset >= held->size_bytes)
        return false;

    const int cause = frd_file_hint(&held->file, offset, cluster->block_bytes);
    return cause == 0 || FRD_FAIL(error, FRD_FAILED, "posix_fadvise: %s", strerror(cause));
}

void frd_relations_close(struct frd_relations *relations)
{
    while (relations->open_count > 0)
        frd_file_close(&relations->open[--relations->open_count].file);
}
