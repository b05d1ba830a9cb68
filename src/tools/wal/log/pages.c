/* The layout of page headers and file names is from PostgreSQL's access/xlog_internal.h. */
#include "tools/wal/log/pages.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/wal/log/bytes.h"
#include "tools/wal/log/files.h"

enum {
    MAGIC_AT = 0,
    FLAGS_AT = 2,
    ADDRESS_AT = 8,
    CONTINUED_AT = 16,
    SYSTEM_ID_AT = 24,
    SEGMENT_BYTES_AT = 32,
    PAGE_BYTES_AT = 36,

    CONTINUES = 0x1,
    HAS_LONG_HEADER = 0x2,
};

void frd_wal_pages_forget(struct frd_wal_pages *pages)
{
    frd_file_close(&pages->file);
    pages->segment_lsn = 0;
    pages->buffer_bytes = 0;
}

static bool open_named(struct frd_wal_pages *pages, uint32_t timeline, const char *suffix)
{
    snprintf(pages->path, sizeof pages->path, "%s/%08" PRIX32 "%08" PRIX32 "%08" PRIX32 "%s",
             pages->directory, timeline, (uint32_t)(pages->segment_lsn >> 32),
             (uint32_t)pages->segment_lsn / pages->cluster->segment_bytes, suffix);
    return frd_wal_open_file(&pages->file, pages->path, &pages->error);
}

/* A new timeline's first segment starts as a copy of its parent's, so the newest has it all. */
static void open_segment(struct frd_wal_pages *pages, uint64_t segment_lsn)
{
    const struct frd_wal_timeline *const timelines = pages->history.timelines;
    frd_wal_pages_forget(pages);
    pages->segment_lsn = segment_lsn;
    if (!frd_wal_history_update(&pages->history, pages->cluster, pages->directory, &pages->error))
        return;

    for (uint32_t i = pages->history.count; i-- > 0 && timelines[i].end_lsn > segment_lsn;) {
        const uint64_t start_lsn = i > 0 ? timelines[i - 1].end_lsn : 0;
        if (start_lsn > segment_lsn && start_lsn - segment_lsn >= pages->cluster->segment_bytes)
            continue;
        pages->timeline_end_lsn = timelines[i].end_lsn;
        /*
         * The plain name is tried twice: the server may rename the .partial file between the first
         * two tries, and an error should give the plain name.
         */
        if (open_named(pages, timelines[i].id, "") ||
            open_named(pages, timelines[i].id, ".partial") ||
            open_named(pages, timelines[i].id, ""))
            return;
    }
}

static const char *fill(struct frd_wal_pages *pages, uint64_t lsn)
{
    const uint64_t offset = lsn & (pages->cluster->segment_bytes - 1);
    if (pages->segment_lsn != lsn - offset || pages->segment_lsn == 0)
        open_segment(pages, lsn - offset);
    if (pages->file.fd < 0)
        return "the segment is missing";
    if (lsn >= pages->timeline_end_lsn)
        return "the next timeline's segment is missing";

    const uint64_t wanted = frd_min(frd_min(sizeof pages->buffer, pages->timeline_end_lsn - lsn),
                                    pages->cluster->segment_bytes - offset);
    const int64_t count = frd_file_read_untimed(&pages->file, pages->buffer, wanted, offset);
    if (count < 0)
        frd_error_set(&pages->error, FRD_FAILED, "%s: cannot read at offset %" PRIu64 ": %s",
                      pages->path, offset, strerror((int)-count));
    pages->buffer_lsn = lsn;
    pages->buffer_bytes = count > 0 ? frd_round_up((uint64_t)count, pages->cluster->page_bytes) : 0;
    if (count <= 0)
        return "the segment is cut short";
    memset(pages->buffer + count, 0, pages->buffer_bytes - (uint64_t)count);
    return NULL;
}

static const char *check_header(const struct frd_wal_cluster *cluster, const uint8_t *bytes,
                                uint64_t lsn)
{
    const uint16_t flags = frd_load16(bytes + FLAGS_AT);
    const bool is_first = (lsn & (cluster->segment_bytes - 1)) == 0;

    if (frd_load16(bytes + MAGIC_AT) != cluster->page_format.magic)
        return frd_load16(bytes + MAGIC_AT) == 0 ? "a page is blank"
                                                 : "a page is not this version's WAL";
    if (frd_load64(bytes + ADDRESS_AT) != lsn)
        return "a page belongs at another position, as in a recycled segment";
    if ((flags & ~cluster->page_format.known_flags) != 0 || !(flags & HAS_LONG_HEADER) == is_first)
        return "a page has wrong flags";
    if (is_first && frd_load64(bytes + SYSTEM_ID_AT) != cluster->system_id)
        return "the segment is another cluster's";
    if (is_first && (frd_load32(bytes + SEGMENT_BYTES_AT) != cluster->segment_bytes ||
                     frd_load32(bytes + PAGE_BYTES_AT) != cluster->page_bytes))
        return "the segment's sizes differ from the control file's";
    return NULL;
}

const char *frd_wal_pages_get(struct frd_wal_pages *pages, uint64_t lsn, struct frd_wal_page *page)
{
    const char *fault = lsn - pages->buffer_lsn < pages->buffer_bytes ? NULL : fill(pages, lsn);
    if (fault != NULL)
        return fault;
    const uint8_t *const bytes = pages->buffer + (lsn - pages->buffer_lsn);
    if ((fault = check_header(pages->cluster, bytes, lsn)) != NULL)
        return fault;

    const uint16_t flags = frd_load16(bytes + FLAGS_AT);
    *page = (struct frd_wal_page){
        .lsn = lsn,
        .bytes = bytes,
        .header_bytes =
            flags & HAS_LONG_HEADER ? FRD_WAL_LONG_HEADER_BYTES : FRD_WAL_SHORT_HEADER_BYTES,
        .continued_bytes = flags & CONTINUES ? frd_load32(bytes + CONTINUED_AT) : 0,
        .abandons_record = flags & pages->cluster->page_format.abandons_flag,
    };
    return NULL;
}

uint64_t frd_wal_segment_lsn(const struct frd_wal_cluster *cluster, const char *name)
{
    char digits[17] = "";
    if (strspn(name, "0123456789ABCDEF") != FRD_WAL_NAME_DIGITS)
        return 0;
    const uint64_t halves = strtoull(memcpy(digits, name + 8, 16), NULL, 16);
    return (halves >> 32 << 32) + (halves & UINT32_MAX) * cluster->segment_bytes;
}
