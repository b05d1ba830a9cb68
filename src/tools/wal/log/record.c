/*
 * After its header a record has a small header for each of its parts, and then the parts' data.
 * The layout is from PostgreSQL's access/xlogrecord.h.
 */
#include "tools/wal/log/record.h"

#include "tools/wal/log/bytes.h"

enum part {
    PART_TOP_TRANSACTION = 252,
    PART_ORIGIN = 253,
    PART_LONG_DATA = 254,
    PART_SHORT_DATA = 255,
};

enum {
    BLOCK_FORK_MASK = 0x0f,
    BLOCK_HAS_IMAGE = 0x10,
    BLOCK_HAS_DATA = 0x20,
    BLOCK_WILL_INIT = 0x40,
    BLOCK_SAME_RELATION = 0x80,
    IMAGE_HAS_HOLE = 0x01,
    RELATION_BYTES = 12,
};

/* A resource manager in the high byte, and its kind of record in the low one. */
enum kind {
    KIND_SWITCH = 0x0040,
    KIND_CREATE_FORK = 0x0210,
    KIND_TRUNCATE = 0x0220,
    KIND_COPY_DATABASE = 0x0400,
};

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool overran;
};

/* Past the end it gives zeros, so that one check afterwards is enough. */
static const uint8_t *take(struct cursor *cursor, size_t bytes)
{
    static const uint8_t zeros[RELATION_BYTES];
    if (FRD_UNLIKELY((size_t)(cursor->end - cursor->at) < bytes)) {
        cursor->overran = true;
        return zeros;
    }
    cursor->at += bytes;
    return cursor->at - bytes;
}

static struct frd_wal_relation take_relation(struct cursor *cursor)
{
    const uint8_t *const at = take(cursor, RELATION_BYTES);
    return (struct frd_wal_relation){frd_load32(at), frd_load32(at + 4), frd_load32(at + 8)};
}

/* Returns the image's length. Version 15 moved the flags, to make room for more compressors. */
static uint32_t take_image(struct cursor *cursor, uint32_t major, uint32_t *flags)
{
    const uint8_t *const at = take(cursor, 5);
    const bool is_compressed = at[4] & (major >= 15 ? 0x1c : 0x02);
    const bool is_applied = at[4] & (major >= 15 ? 0x02 : 0x04);
    if (is_compressed && (at[4] & IMAGE_HAS_HOLE))
        take(cursor, 2);
    *flags |= FRD_WAL_IMAGE | (is_applied ? 0U : FRD_WAL_VERIFY) |
              (is_compressed ? FRD_WAL_COMPRESSED : 0U);
    return frd_load16(at);
}

static bool take_reference(struct cursor *cursor, uint32_t major, struct frd_wal_record *record,
                           uint64_t *data_bytes)
{
    struct frd_wal_reference *const reference = &record->references[record->reference_count];
    const uint8_t *const at = take(cursor, 3);
    const uint8_t bits = at[0];
    const uint16_t own_bytes = frd_load16(at + 1);

    if ((bits & BLOCK_FORK_MASK) >= FRD_WAL_FORKS || !(bits & BLOCK_HAS_DATA) != (own_bytes == 0) ||
        ((bits & BLOCK_SAME_RELATION) && record->reference_count == 0))
        return false;
    reference->fork = bits & BLOCK_FORK_MASK;
    reference->flags = bits & BLOCK_WILL_INIT ? FRD_WAL_WILL_INIT : 0;
    *data_bytes += own_bytes;
    if (bits & BLOCK_HAS_IMAGE)
        *data_bytes += take_image(cursor, major, &reference->flags);
    reference->relation =
        bits & BLOCK_SAME_RELATION ? reference[-1].relation : take_relation(cursor);
    reference->block = frd_load32(take(cursor, 4));
    record->reference_count++;
    return true;
}

/* These kinds name no blocks, so their main data comes straight after the headers. */
static enum frd_wal_effect take_effect(struct cursor *data, uint32_t kind,
                                       struct frd_wal_span *span)
{
    bool renews = true;
    *span = (struct frd_wal_span){0};
    switch (kind) {
    case KIND_SWITCH:
        return FRD_WAL_SWITCHES;
    case KIND_CREATE_FORK:
        span->relation = take_relation(data);
        renews = frd_load32(take(data, 4)) == FRD_WAL_MAIN;
        break;
    case KIND_TRUNCATE:
        span->first_block = frd_load32(take(data, 4));
        span->relation = take_relation(data);
        break;
    case KIND_COPY_DATABASE:
        span->relation.database = frd_load32(take(data, 4));
        break;
    default:
        return FRD_WAL_PLAIN;
    }
    return renews && !data->overran ? FRD_WAL_RENEWS : FRD_WAL_PLAIN;
}

bool frd_wal_decode(const uint8_t *front, uint32_t length_bytes, uint32_t major,
                    struct frd_wal_record *record)
{
    struct cursor cursor = {front + FRD_WAL_RECORD_HEADER_BYTES,
                            front + frd_min(length_bytes, FRD_WAL_RECORD_FRONT_BYTES), false};
    uint64_t data_bytes = 0;
    uint32_t least_id = 0;

    record->reference_count = 0;
    while ((uint64_t)(cursor.at - front) + data_bytes < length_bytes && !cursor.overran) {
        const uint8_t id = *take(&cursor, 1);
        if (id == PART_SHORT_DATA || id == PART_LONG_DATA) { /* always the last */
            data_bytes += id == PART_SHORT_DATA ? *take(&cursor, 1) : frd_load32(take(&cursor, 4));
            break;
        }
        if (id == PART_ORIGIN || id == PART_TOP_TRANSACTION)
            take(&cursor, id == PART_ORIGIN ? 2 : 4);
        else if (id >= least_id && id < FRD_WAL_REFERENCE_LIMIT &&
                 take_reference(&cursor, major, record, &data_bytes))
            least_id = id + 1U;
        else
            return false;
    }
    if (cursor.overran || (uint64_t)(cursor.at - front) + data_bytes != length_bytes)
        return false;

    const uint32_t kind =
        (uint32_t)front[FRD_WAL_MANAGER_AT] << 8 | (front[FRD_WAL_INFO_AT] & 0xf0U);
    record->effect = take_effect(&cursor, kind, &record->renewed);
    return true;
}

const char *frd_wal_fork_name(enum frd_wal_fork fork)
{
    static const char *const names[FRD_WAL_FORKS] = {"main", "fsm", "vm", "init"};
    return names[fork];
}
