#include "tools/wal/log/history.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/wal/log/files.h"
#include "tools/wal/log/lsn.h"

static void append(struct frd_wal_history *history, struct frd_wal_timeline timeline)
{
    if (history->count == FRD_WAL_TIMELINE_LIMIT)
        memmove(history->timelines, history->timelines + 1, --history->count * sizeof timeline);
    history->timelines[history->count++] = timeline;
}

/* Each line has an ancestor timeline, the LSN at which its child branched off, and a reason. */
static bool take_ancestor(void *context, const char *line)
{
    if (line[0] == '#')
        return true;
    char *rest;
    uint64_t end_lsn;
    const unsigned long id = strtoul(line, &rest, 10);
    if (id == 0 || id > UINT32_MAX || frd_lsn_scan(rest + strspn(rest, " \t"), &end_lsn) == NULL)
        return false;
    append(context, (struct frd_wal_timeline){(uint32_t)id, end_lsn});
    return true;
}

/* If a timeline has no history file, its chain is that timeline alone. */
static bool read_chain(struct frd_wal_history *chain, const char *directory, uint32_t id,
                       struct frd_error *error)
{
    char path[FRD_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%08" PRIX32 ".history", directory, id);
    chain->count = 0;
    const bool exists = frd_wal_read_lines(path, take_ancestor, chain, error);
    append(chain, (struct frd_wal_timeline){id, UINT64_MAX});
    chain->newest_seen = id;
    return exists;
}

static bool holds_checkpoint(const struct frd_wal_history *chain,
                             const struct frd_wal_cluster *cluster)
{
    for (uint32_t i = 0; i < chain->count; i++)
        if (chain->timelines[i].id == cluster->timeline)
            return chain->timelines[i].end_lsn > cluster->checkpoint_lsn;
    return false;
}

bool frd_wal_history_update(struct frd_wal_history *history, const struct frd_wal_cluster *cluster,
                            const char *directory, struct frd_error *error)
{
    struct frd_error why = {0};
    struct frd_wal_history chain;

    if (history->count == 0) {
        read_chain(&chain, directory, cluster->timeline, &why);
        if (why.status == FRD_OK)
            *history = chain;
    }
    while (why.status == FRD_OK && history->newest_seen < UINT32_MAX &&
           read_chain(&chain, directory, history->newest_seen + 1, &why)) {
        history->newest_seen++;
        if (holds_checkpoint(&chain, cluster))
            *history = chain;
    }
    frd_error_merge(error, &why);
    return why.status == FRD_OK;
}
