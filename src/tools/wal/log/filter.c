#include "tools/wal/log/filter.h"

#include <string.h>

static void forget_oldest(struct frd_wal_filter *filter)
{
    filter->pending_count--;
    memmove(filter->pending, filter->pending + 1, filter->pending_count * sizeof *filter->pending);
}

void frd_wal_filter_note(struct frd_wal_filter *filter, const struct frd_wal_record *record,
                         uint64_t replayed_lsn)
{
    if (record->effect == FRD_WAL_RENEWS) {
        if (filter->pending_count == FRD_WAL_PENDING_LIMIT)
            forget_oldest(filter);
        filter->pending[filter->pending_count++] =
            (struct frd_wal_pending){record->renewed, record->end_lsn};
    }
    while (filter->pending_count > 0 && filter->pending[0].end_lsn <= replayed_lsn)
        forget_oldest(filter);
}

static bool covers(const struct frd_wal_span *span, const struct frd_wal_reference *reference)
{
    if (span->relation.number == 0)
        return span->relation.database == reference->relation.database;
    return frd_wal_same_relation(span->relation, reference->relation) &&
           reference->block >= span->first_block;
}

enum frd_wal_verdict frd_wal_filter_classify(struct frd_wal_filter *filter,
                                             const struct frd_wal_reference *reference)
{
    if (reference->fork != FRD_WAL_MAIN)
        return FRD_WAL_SKIP_FORK;
    if (reference->flags & FRD_WAL_IMAGE)
        return FRD_WAL_SKIP_IMAGE;
    if (reference->flags & FRD_WAL_WILL_INIT)
        return FRD_WAL_SKIP_INIT;
    for (uint32_t i = 0; i < filter->pending_count; i++)
        if (covers(&filter->pending[i].span, reference))
            return FRD_WAL_SKIP_NEW;
    for (size_t i = 0; i < FRD_WAL_RECENT_BLOCKS; i++)
        if (filter->recent[i].block == reference->block &&
            frd_wal_same_relation(filter->recent[i].relation, reference->relation))
            return FRD_WAL_SKIP_REPEAT;

    filter->recent[filter->next_recent++ % FRD_WAL_RECENT_BLOCKS] = *reference;
    return FRD_WAL_WANTED;
}
