/* Writes WAL with right checksums and links, in pages and segments small enough to try every byte.
 */
#ifndef FRD_TESTS_WAL_WRITER_H
#define FRD_TESTS_WAL_WRITER_H

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/wal/log/reader.h"
#include "tools/wal/os/crc32c.h"

enum {
    WAL_PAGE_BYTES = 1024,
    WAL_SEGMENT_BYTES = 4096,
    WAL_SEGMENTS = 4,
    WAL_BYTES = WAL_SEGMENTS * WAL_SEGMENT_BYTES,
    WAL_MAGIC = 0xd118,
    WAL_SYSTEM_ID = 42,
};
/* Two segments short of where the high half of an LSN changes. */
#define WAL_BASE_LSN (UINT64_C(0x200000000) - UINT64_C(2) * WAL_SEGMENT_BYTES)

struct wal_writer {
    struct frd_crc32c crc;
    char directory[512];
    uint8_t bytes[WAL_BYTES];
    size_t used;
    uint64_t previous_lsn;
};

static inline void wal_restart(struct wal_writer *wal)
{
    memset(wal->bytes, 0, sizeof wal->bytes);
    wal->used = 0;
    wal->previous_lsn = WAL_BASE_LSN - 64;
}

static inline void wal_begin(struct wal_writer *wal)
{
    const char *const top = getenv("TMPDIR");
    snprintf(wal->directory, sizeof wal->directory, "%s/wal.XXXXXX", top != NULL ? top : "/tmp");
    if (mkdtemp(wal->directory) == NULL)
        abort();
    frd_crc32c_init(&wal->crc);
    wal_restart(wal);
}

static inline void wal_put_page_header(struct wal_writer *wal, uint16_t flags, uint32_t continued)
{
    const bool is_long = wal->used % WAL_SEGMENT_BYTES == 0;
    const struct {
        uint16_t magic, flags;
        uint32_t timeline;
        uint64_t address;
        uint32_t continued, padding;
        uint64_t system_id;
        uint32_t segment_bytes, page_bytes;
    } header = {WAL_MAGIC,
                (uint16_t)(flags | is_long << 1),
                1,
                WAL_BASE_LSN + wal->used,
                continued,
                0,
                WAL_SYSTEM_ID,
                WAL_SEGMENT_BYTES,
                WAL_PAGE_BYTES};
    memcpy(wal->bytes + wal->used, &header, is_long ? 40 : 24);
    wal->used += is_long ? 40 : 24;
}

/* `kind` is the resource manager and the info byte. Returns the LSN, or 0 if it may not fit. */
static inline uint64_t wal_put(struct wal_writer *wal, uint16_t kind, const uint8_t *body,
                               size_t bytes)
{
    struct {
        uint32_t length, transaction;
        uint64_t previous;
        uint8_t info, manager, padding[2];
        uint32_t crc;
    } header = {
        (uint32_t)(24 + bytes), 0, wal->previous_lsn, (uint8_t)kind, (uint8_t)(kind >> 8), {0}, 0};
    if (wal->used + bytes + bytes / 16 + 128 > WAL_BYTES)
        return 0;
    header.crc =
        frd_crc32c(&wal->crc, frd_crc32c(&wal->crc, 0, body, bytes), (uint8_t *)&header, 20);

    uint8_t front[sizeof header];
    memcpy(front, &header, sizeof header);
    for (uint32_t done = 0; done < header.length; done++) {
        if (wal->used % WAL_PAGE_BYTES == 0)
            wal_put_page_header(wal, done > 0, done > 0 ? header.length - done : 0);
        if (done == 0)
            wal->previous_lsn = WAL_BASE_LSN + wal->used;
        wal->bytes[wal->used++] = done < 24 ? front[done] : body[done - 24];
    }
    wal->used = frd_round_up(wal->used, (kind & 0xfff0) == 0x0040 ? WAL_SEGMENT_BYTES : 8);
    return wal->previous_lsn;
}

static inline void wal_write_file(const struct wal_writer *wal, const char *name, const void *data,
                                  size_t bytes)
{
    char path[FRD_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", wal->directory, name);
    unlink(path);
    if (data == NULL)
        return;
    const int fd = open(path, O_WRONLY | O_CREAT, 0600);
    if (fd < 0 || write(fd, data, bytes) != (ssize_t)bytes || close(fd) != 0)
        abort();
}

/* Makes one timeline's files hold the bytes from segment `first` up to offset `end`. */
static inline void wal_save(const struct wal_writer *wal, unsigned timeline, size_t first,
                            size_t end)
{
    for (size_t at = 0; at < WAL_BYTES; at += WAL_SEGMENT_BYTES) {
        const uint64_t lsn = WAL_BASE_LSN + at;
        const bool exists = at >= first * WAL_SEGMENT_BYTES && at < end;
        char name[32];
        snprintf(name, sizeof name, "%08X%08X%08X", timeline, (unsigned)(lsn >> 32),
                 (unsigned)lsn / WAL_SEGMENT_BYTES);
        wal_write_file(wal, name, exists ? wal->bytes + at : NULL,
                       frd_min(end - at, WAL_SEGMENT_BYTES));
    }
}

static inline struct frd_wal_cluster wal_cluster(const struct wal_writer *wal, uint32_t major)
{
    return (struct frd_wal_cluster){
        .directory = wal->directory,
        .major = major,
        .page_format = {.magic = WAL_MAGIC, .known_flags = 0xf, .abandons_flag = 0x8},
        .system_id = WAL_SYSTEM_ID,
        .redo_lsn = WAL_BASE_LSN,
        .timeline = 1,
        .block_bytes = 8192,
        .file_blocks = 131072,
        .page_bytes = WAL_PAGE_BYTES,
        .segment_bytes = WAL_SEGMENT_BYTES,
    };
}

#endif
