/* The control file's layout is from PostgreSQL's catalog/pg_control.h, on a 64-bit machine. */
#include "tools/wal/log/cluster.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/wal/log/bytes.h"
#include "tools/wal/log/files.h"
#include "tools/wal/log/lsn.h"
#include "tools/wal/os/crc32c.h"

enum {
    SYSTEM_ID_AT = 0,
    CONTROL_VERSION_AT = 8,
    CATALOG_VERSION_AT = 12,
    STATE_AT = 16,
    CHECKPOINT_AT = 32,
    REDO_AT = 40,
    TIMELINE_AT = 48,
    CONTROL_LIMIT_BYTES = 312, /* the longest layout */

    CONTROL_TRIES = 5, /* a read can meet the server's write half done */
    DEFAULT_TABLESPACE = 1663,
    GLOBAL_TABLESPACE = 1664,
};

/* The length of the control file's contents, and the places of the fields that have moved. */
struct control_layout {
    uint32_t bytes;
    uint32_t min_recovery_at;
    uint32_t block_bytes_at;
    uint32_t file_blocks_at;
    uint32_t page_bytes_at;
    uint32_t segment_bytes_at;
    uint32_t crc_at;
};

static const struct control_layout layout_13 = {296, 136, 216, 220, 224, 228, 288};
static const struct control_layout layout_18 = {296, 136, 216, 220, 224, 228, 292};
static const struct control_layout layout_19 = {312, 144, 224, 228, 236, 240, 308};

static const struct version {
    const char *name;
    uint32_t major;
    uint32_t control_version;
    const struct control_layout *layout;
    struct frd_wal_page_format page_format;
} versions[] = {
    {"13", 13, 1300, &layout_13, {.magic = 0xd106, .known_flags = 0xf, .abandons_flag = 0x8}},
    {"14", 14, 1300, &layout_13, {.magic = 0xd10d, .known_flags = 0xf, .abandons_flag = 0x8}},
    {"15", 15, 1300, &layout_13, {.magic = 0xd110, .known_flags = 0xf, .abandons_flag = 0x8}},
    {"16", 16, 1300, &layout_13, {.magic = 0xd113, .known_flags = 0xf, .abandons_flag = 0x8}},
    {"17", 17, 1700, &layout_13, {.magic = 0xd116, .known_flags = 0xf, .abandons_flag = 0x8}},
    {"18", 18, 1800, &layout_18, {.magic = 0xd118, .known_flags = 0xf, .abandons_flag = 0x8}},
    {"19", 19, 1905, &layout_19, {.magic = 0xd122, .known_flags = 0x7, .abandons_flag = 0x4}},
};

static bool take_name(void *context, const char *line)
{
    struct frd_shown *const name = context;
    snprintf(name->text, sizeof name->text, "%s", line);
    return true;
}

static const struct version *find_version(const char *directory, struct frd_error *error)
{
    char path[FRD_PATH_BYTES];
    struct frd_shown name = {""};
    snprintf(path, sizeof path, "%s/PG_VERSION", directory);
    if (!frd_wal_read_lines(path, take_name, &name, error)) {
        frd_error_set(error, FRD_INVALID,
                      "%s: has no PG_VERSION, so it is not a PostgreSQL data directory", directory);
        return NULL;
    }
    for (size_t i = 0; i < FRD_COUNT_OF(versions); i++)
        if (strcmp(name.text, versions[i].name) == 0)
            return &versions[i];
    frd_error_set(error, FRD_INVALID,
                  "%s: is from PostgreSQL %s, and only the WAL of %s to %s is known here",
                  directory, name.text[0] != '\0' ? name.text : "of no version", versions[0].name,
                  versions[FRD_COUNT_OF(versions) - 1].name);
    return NULL;
}

static bool read_control(const char *path, const struct version *version,
                         uint8_t control[CONTROL_LIMIT_BYTES], struct frd_error *error)
{
    struct frd_file file;
    if (!frd_wal_open_file(&file, path, error))
        return FRD_FAIL(error, FRD_INVALID, "%s: the control file is missing", path);

    const struct control_layout *const layout = version->layout;
    struct frd_crc32c crc;
    int64_t count = 0;
    bool is_whole = false;
    frd_crc32c_init(&crc);
    for (int try = 0; try < CONTROL_TRIES && !is_whole; try++) {
        count = frd_file_read_untimed(&file, control, layout->bytes, 0);
        is_whole = count == layout->bytes && frd_crc32c(&crc, 0, control, layout->crc_at) ==
                                                 frd_load32(control + layout->crc_at);
    }
    frd_file_close(&file);

    if (count < 0)
        return FRD_FAIL(error, FRD_FAILED, "%s: cannot read: %s", path, strerror((int)-count));
    if (count < layout->bytes)
        return FRD_FAIL(error, FRD_INVALID, "%s: is cut short, at %" PRId64 " bytes", path, count);
    if (frd_load32(control + CONTROL_VERSION_AT) != version->control_version)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: has format %" PRIu32 ", where PostgreSQL %s writes %" PRIu32, path,
                        frd_load32(control + CONTROL_VERSION_AT), version->name,
                        version->control_version);
    return is_whole ||
           FRD_FAIL(error, FRD_INVALID,
                    "%s: fails its checksum: it is damaged, or from a 32-bit server", path);
}

static const char *after(const char *line, const char *key)
{
    return strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
}

static bool take_label(void *context, const char *line)
{
    struct frd_wal_cluster *const cluster = context;
    const char *value;
    if ((value = after(line, "START WAL LOCATION: ")) != NULL)
        return frd_lsn_scan(value, &cluster->redo_lsn) != NULL;
    if ((value = after(line, "CHECKPOINT LOCATION: ")) != NULL)
        return frd_lsn_scan(value, &cluster->checkpoint_lsn) != NULL;
    if ((value = after(line, "START TIMELINE: ")) != NULL)
        return (cluster->timeline = (uint32_t)strtoul(value, NULL, 10)) != 0;
    return true;
}

static bool read_label(struct frd_wal_cluster *cluster, struct frd_error *error)
{
    char path[FRD_PATH_BYTES];
    struct frd_error why = {0};
    snprintf(path, sizeof path, "%s/backup_label", cluster->directory);
    frd_wal_read_lines(path, take_label, cluster, &why);
    frd_error_merge(error, &why);
    return why.status == FRD_OK;
}

static bool is_power_of_two_in(uint32_t value, uint64_t least, uint64_t most)
{
    return value >= least && value <= most && (value & (value - 1)) == 0;
}

bool frd_wal_cluster_read(struct frd_wal_cluster *cluster, const char *directory,
                          struct frd_error *error)
{
    if (!frd_wal_check_directory(directory, error))
        return false;
    char path[FRD_PATH_BYTES];
    uint8_t control[CONTROL_LIMIT_BYTES];
    const struct version *const version = find_version(directory, error);
    snprintf(path, sizeof path, "%s/global/pg_control", directory);
    if (version == NULL || !read_control(path, version, control, error))
        return false;

    const struct control_layout *const layout = version->layout;
    struct frd_wal_cluster found = {
        .directory = directory,
        .major = version->major,
        .catalog_version = frd_load32(control + CATALOG_VERSION_AT),
        .page_format = version->page_format,
        .system_id = frd_load64(control + SYSTEM_ID_AT),
        .state = frd_load32(control + STATE_AT),
        .redo_lsn = frd_load64(control + REDO_AT),
        .checkpoint_lsn = frd_load64(control + CHECKPOINT_AT),
        .timeline = frd_load32(control + TIMELINE_AT),
        .min_recovery_lsn = frd_load64(control + layout->min_recovery_at),
        .block_bytes = frd_load32(control + layout->block_bytes_at),
        .file_blocks = frd_load32(control + layout->file_blocks_at),
        .page_bytes = frd_load32(control + layout->page_bytes_at),
        .segment_bytes = frd_load32(control + layout->segment_bytes_at),
    };
    if (!is_power_of_two_in(found.block_bytes, FRD_KIB, 32 * FRD_KIB) ||
        !is_power_of_two_in(found.page_bytes, FRD_KIB, 64 * FRD_KIB) ||
        !is_power_of_two_in(found.segment_bytes, FRD_MIB, FRD_GIB) || found.file_blocks == 0 ||
        found.state > FRD_WAL_PRODUCTION)
        return FRD_FAIL(error, FRD_INVALID, "%s: holds values that PostgreSQL never writes", path);
    if (!read_label(&found, error))
        return false;
    *cluster = found;
    return true;
}

void frd_wal_path_of(const struct frd_wal_cluster *cluster,
                     const struct frd_wal_reference *reference, char path[FRD_PATH_BYTES])
{
    const struct frd_wal_relation relation = reference->relation;
    const uint32_t file = frd_wal_file_of(cluster, reference->block);
    const bool is_main = reference->fork == FRD_WAL_MAIN;
    char place[64] = "global", suffix[16] = "";

    if (relation.tablespace == DEFAULT_TABLESPACE)
        snprintf(place, sizeof place, "base/%" PRIu32, relation.database);
    else if (relation.tablespace != GLOBAL_TABLESPACE)
        snprintf(place, sizeof place, "pg_tblspc/%" PRIu32 "/PG_%" PRIu32 "_%" PRIu32 "/%" PRIu32,
                 relation.tablespace, cluster->major, cluster->catalog_version, relation.database);
    if (file > 0)
        snprintf(suffix, sizeof suffix, ".%" PRIu32, file);
    snprintf(path, FRD_PATH_BYTES, "%s/%s/%" PRIu32 "%s%s%s", cluster->directory, place,
             relation.number, is_main ? "" : "_", is_main ? "" : frd_wal_fork_name(reference->fork),
             suffix);
}
