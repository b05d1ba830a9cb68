/*
 * Random bytes never pass a CRC, so the input is a script of steps that write valid WAL around its
 * own record bodies, and then spoil it. Each step is: what (1 byte), a number (2), a length (2),
 * data.
 */
#include <sys/stat.h>

#include "../support/wal_writer.h"
#include "tools/wal/log/bytes.h"
#include "tools/wal/log/filter.h"

enum step {
    RECORD,      /* the number is its kind, and the data its body */
    LONG_RECORD, /* the same, with 2,000 more bytes */
    FLIP,        /* the data is XORed in at that offset */
    CUT,
    SEEK,
    END,
    HISTORY,
    CONTROL, /* the data is the control file, whose CRC is put right */
    LABEL,
    STEPS,
};

struct trial {
    size_t saved_bytes;
    uint64_t start_lsn;
    struct frd_wal_options options;
    uint32_t major;
    bool is_spoilt;
    bool has_stopped;
    uint64_t sound_records; /* before the first whose body is malformed */
};

static struct wal_writer wal;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void put_record(struct trial *trial, uint16_t kind, const uint8_t *data, size_t bytes,
                       size_t more)
{
    /* Exactly as long as the record, so that the sanitizer sees the decoder overstep. */
    const size_t length = FRD_WAL_RECORD_HEADER_BYTES + bytes + more;
    uint8_t *const whole = calloc(1, length);
    struct frd_wal_record record;
    require(whole != NULL);
    whole[FRD_WAL_INFO_AT] = (uint8_t)kind;
    whole[FRD_WAL_MANAGER_AT] = (uint8_t)(kind >> 8);
    memcpy(whole + FRD_WAL_RECORD_HEADER_BYTES, data, bytes);

    if (wal_put(&wal, kind, whole + FRD_WAL_RECORD_HEADER_BYTES, bytes + more) != 0) {
        trial->has_stopped |= !frd_wal_decode(whole, (uint32_t)length, trial->major, &record);
        trial->sound_records += !trial->has_stopped;
    }
    free(whole);
}

static void try_cluster(uint32_t major, const uint8_t *data, size_t bytes)
{
    uint8_t control[312] = {0};
    char text[FRD_PATH_BYTES];
    const size_t crc_at = major == 19 ? 308 : major == 18 ? 292 : 288;
    memcpy(control, data, frd_min(bytes, sizeof control));
    const uint32_t crc = frd_crc32c(&wal.crc, 0, control, crc_at);
    memcpy(control + crc_at, &crc, sizeof crc);
    wal_write_file(&wal, "global/pg_control", control, sizeof control);
    wal_write_file(&wal, "PG_VERSION", text, (size_t)sprintf(text, "%u\n", major));

    struct frd_wal_cluster cluster;
    struct frd_error error = {0};
    if (frd_wal_cluster_read(&cluster, wal.directory, &error))
        frd_wal_path_of(&cluster, &(struct frd_wal_reference){.block = UINT32_MAX}, text);
    else
        require(error.status == FRD_INVALID);
}

static void take_step(struct trial *trial, enum step step, uint16_t number, const uint8_t *data,
                      size_t bytes)
{
    trial->is_spoilt |= step > LONG_RECORD;
    if (step <= LONG_RECORD)
        put_record(trial, number, data, bytes, step == LONG_RECORD ? 2000 : 0);
    for (size_t i = 0; step == FLIP && i < bytes; i++)
        wal.bytes[(number + i) % WAL_BYTES] ^= data[i];
    if (step == CUT)
        trial->saved_bytes = number % WAL_BYTES;
    if (step == SEEK)
        trial->start_lsn = bytes == 8 ? frd_load64(data) : WAL_BASE_LSN + number % WAL_BYTES;
    if (step == END)
        trial->options.end_lsn = WAL_BASE_LSN + number;
    if (step == HISTORY || step == LABEL)
        wal_write_file(&wal, step == HISTORY ? "00000002.history" : "backup_label", data, bytes);
    if (step == CONTROL)
        try_cluster(trial->major, data, bytes);
}

static void read_back(const struct trial *trial)
{
    const struct frd_wal_cluster cluster = wal_cluster(&wal, trial->major);
    struct frd_error error = {0};
    struct frd_wal_filter filter = {0};
    struct frd_wal_record record;
    struct frd_wal_reader *const reader = frd_wal_open(&cluster, &trial->options, &error);
    uint64_t count = 0, position_lsn = trial->start_lsn;
    enum frd_wal_step step;
    char path[FRD_PATH_BYTES];

    frd_wal_seek(reader, trial->start_lsn);
    for (; (step = frd_wal_next(reader, &record, &error)) == FRD_WAL_RECORD; count++) {
        require(record.lsn >= position_lsn && record.end_lsn > record.lsn);
        position_lsn = record.end_lsn;
        frd_wal_filter_note(&filter, &record, WAL_BASE_LSN + count * 8);
        for (uint32_t i = 0; i < record.reference_count; i++)
            if (frd_wal_filter_classify(&filter, &record.references[i]) != FRD_WAL_SKIP_REPEAT)
                frd_wal_path_of(&cluster, &record.references[i], path);
    }
    require((step != FRD_WAL_RECORD && step != FRD_WAL_END) == (error.status != FRD_OK));
    require(trial->is_spoilt || count == trial->sound_records);
    require(trial->is_spoilt || trial->has_stopped || step == FRD_WAL_END);
    frd_wal_close(reader);
}

static void clean_up(void)
{
    char path[FRD_PATH_BYTES];
    wal_save(&wal, 1, 0, 0);
    wal_write_file(&wal, "global/pg_control", NULL, 0);
    wal_write_file(&wal, "PG_VERSION", NULL, 0);
    snprintf(path, sizeof path, "%s/global", wal.directory);
    rmdir(path);
    rmdir(wal.directory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (wal.directory[0] == '\0') {
        char path[FRD_PATH_BYTES];
        wal_begin(&wal);
        snprintf(path, sizeof path, "%s/global", wal.directory);
        require(mkdir(path, 0700) == 0 && atexit(clean_up) == 0);
    }
    if (size == 0)
        return 0;

    struct trial trial = {
        WAL_BYTES, WAL_BASE_LSN, {wal.directory, 0, data[0] >> 7}, .major = 13U + data[0] % 7U};
    wal_restart(&wal);
    for (size_t at = 1, bytes; at + 5 <= size; at += 5 + bytes) {
        bytes = frd_min(frd_load16(data + at + 3), size - at - 5);
        take_step(&trial, data[at] % STEPS, frd_load16(data + at + 1), data + at + 5, bytes);
    }
    wal_save(&wal, 1, 0, trial.saved_bytes);
    read_back(&trial);
    wal_write_file(&wal, "00000002.history", NULL, 0);
    wal_write_file(&wal, "backup_label", NULL, 0);
    return 0;
}
