/* The options of a job file that we run: their names, their values, and what those mean. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "cli/memory.h"
#include "lib/base/units.h"
#include "tools/job/jobfile/parser.h"

/* clang-format off */
static const struct frd_key_rule keys[FRD_KEY_COUNT] = {
    [FRD_KEY_NAME] = {"name", .kind = FRD_AS_TEXT},
    [FRD_KEY_DIRECTORY] = {"directory", .kind = FRD_AS_TEXT},
    [FRD_KEY_FILENAME] = {"filename", .kind = FRD_AS_TEXT},
    [FRD_KEY_FILENAME_FORMAT] = {"filename_format", .kind = FRD_AS_TEXT},
    [FRD_KEY_OPENDIR] = {"opendir", .kind = FRD_AS_TEXT},
    [FRD_KEY_READ_IOLOG] = {"read_iolog", .kind = FRD_AS_TEXT},
    [FRD_KEY_REPLAY_NO_STALL] = {"replay_no_stall", .kind = FRD_AS_SWITCH},
    [FRD_KEY_NRFILES] = {"nrfiles nr_files", FRD_AS_COUNT, 1, .min = 1, .max = FRD_JOB_FILE_LIMIT},
    [FRD_KEY_OPENFILES] = {"openfiles", FRD_AS_COUNT, .max = UINT32_MAX},
    [FRD_KEY_FILE_SERVICE_TYPE] = {"file_service_type", FRD_AS_SUFFIXED_WORD,
                                   .words = "roundrobin sequential random"},
    [FRD_KEY_RW] = {"rw readwrite", FRD_AS_SUFFIXED_WORD,
                    .words = "read randread rw readwrite randrw write randwrite trim randtrim "
                             "trimwrite randtrimwrite"},
    [FRD_KEY_RWMIXREAD] = {"rwmixread rwmixwrite", FRD_AS_COUNT, 50, .max = 100},
    [FRD_KEY_KB_BASE] = {"kb_base", FRD_AS_COUNT, 1024, .min = 1000, .max = 1024},
    [FRD_KEY_BS] = {"bs blocksize", FRD_AS_BLOCK, .preset = 4096},
    [FRD_KEY_BSRANGE] = {"bsrange blocksize_range", .kind = FRD_AS_RANGE},
    [FRD_KEY_BSSPLIT] = {"bssplit", .kind = FRD_AS_SPLIT},
    [FRD_KEY_BLOCKALIGN] = {"ba blockalign", .kind = FRD_AS_BLOCK},
    [FRD_KEY_SIZE] = {"size", FRD_AS_BYTES, .max = INT64_MAX},
    [FRD_KEY_FILESIZE] = {"filesize", .kind = FRD_AS_FILE_SIZE},
    [FRD_KEY_IO_SIZE] = {"io_size io_limit", FRD_AS_BYTES, .max = INT64_MAX},
    [FRD_KEY_NUMBER_IOS] = {"number_ios", FRD_AS_COUNT, .max = INT64_MAX},
    [FRD_KEY_OFFSET] = {"offset fileoffset", FRD_AS_BYTES, .max = INT64_MAX},
    [FRD_KEY_OFFSET_INCREMENT] = {"offset_increment", FRD_AS_BYTES, .max = INT64_MAX},
    [FRD_KEY_LOOPS] = {"loops", FRD_AS_COUNT, 1, .max = UINT32_MAX},
    [FRD_KEY_RUNTIME] = {"runtime timeout", .kind = FRD_AS_SECONDS},
    [FRD_KEY_TIME_BASED] = {"time_based", .kind = FRD_AS_SWITCH},
    [FRD_KEY_RAMP_TIME] = {"ramp_time", .kind = FRD_AS_SECONDS},
    [FRD_KEY_THINKTIME] = {"thinktime", .kind = FRD_AS_MICROSECONDS},
    [FRD_KEY_STARTDELAY] = {"startdelay", .kind = FRD_AS_SECONDS},
    [FRD_KEY_RATE] = {"rate", FRD_AS_RATE, .max = INT64_MAX},
    [FRD_KEY_RATE_IOPS] = {"rate_iops", FRD_AS_RATE, .max = UINT32_MAX},
    [FRD_KEY_RATE_MIN] = {"rate_min ratemin", FRD_AS_RATE, .max = INT64_MAX},
    [FRD_KEY_RATE_IOPS_MIN] = {"rate_iops_min", FRD_AS_RATE, .max = UINT32_MAX},
    [FRD_KEY_RATE_PROCESS] = {"rate_process", FRD_AS_WORD, .words = "linear poisson"},
    [FRD_KEY_FLOW] = {"flow", FRD_AS_COUNT, .max = 1000000},
    [FRD_KEY_EXITALL] = {"exitall", .kind = FRD_AS_SWITCH},
    [FRD_KEY_CONTINUE_ON_ERROR] = {"continue_on_error", FRD_AS_WORD,
                                   .words = "none 0 write verify read io all 1"},
    [FRD_KEY_CPUS_ALLOWED] = {"cpus_allowed", .kind = FRD_AS_TEXT},
    [FRD_KEY_CPUS_ALLOWED_POLICY] = {"cpus_allowed_policy", FRD_AS_WORD, .words = "shared split"},
    [FRD_KEY_NUMJOBS] = {"numjobs", FRD_AS_COUNT, 1, .min = 1, .max = FRD_JOB_LIMIT},
    [FRD_KEY_THREAD] = {"thread threads", .kind = FRD_AS_SWITCH},
    [FRD_KEY_GROUP_REPORTING] = {"group_reporting", .kind = FRD_AS_SWITCH},
    [FRD_KEY_NEW_GROUP] = {"new_group", .kind = FRD_AS_SWITCH},
    [FRD_KEY_STONEWALL] = {"stonewall wait_for_previous", .kind = FRD_AS_SWITCH},
    [FRD_KEY_IOENGINE] = {"ioengine", FRD_AS_WORD,
                          .words = "psync sync pvsync pvsync2 null mmap libaio aio io_uring "
                                   "posixaio"},
    [FRD_KEY_IODEPTH] = {"iodepth", FRD_AS_COUNT, 1, .min = 1, .max = 65536},
    [FRD_KEY_BATCH_SUBMIT] = {"iodepth_batch iodepth_batch_submit",
                              FRD_AS_COUNT, 1, .max = UINT32_MAX},
    [FRD_KEY_BATCH_COMPLETE_MIN] = {"iodepth_batch_complete_min iodepth_batch_complete",
                                    FRD_AS_COUNT, 1, .max = UINT32_MAX},
    [FRD_KEY_BATCH_COMPLETE_MAX] = {"iodepth_batch_complete_max", FRD_AS_COUNT, .max = UINT32_MAX},
    [FRD_KEY_IODEPTH_LOW] = {"iodepth_low", FRD_AS_COUNT, .max = UINT32_MAX},
    [FRD_KEY_IO_SUBMIT_MODE] = {"io_submit_mode", FRD_AS_WORD, .words = "inline offload"},
    [FRD_KEY_DIRECT] = {"direct buffered", .kind = FRD_AS_SWITCH},
    [FRD_KEY_INVALIDATE] = {"invalidate", FRD_AS_SWITCH, .preset = 1},
    [FRD_KEY_FADVISE_HINT] = {"fadvise_hint", FRD_AS_WORD, FRD_HINT_BY_PATTERN,
                              .words = "0 1 random sequential noreuse"},
    [FRD_KEY_NORANDOMMAP] = {"norandommap", .kind = FRD_AS_SWITCH},
    [FRD_KEY_RANDREPEAT] = {"randrepeat allrandrepeat", FRD_AS_SWITCH, .preset = 1},
    [FRD_KEY_RANDSEED] = {"randseed", FRD_AS_COUNT, .max = UINT64_MAX},
    [FRD_KEY_RANDOM_DISTRIBUTION] = {"random_distribution", .kind = FRD_AS_DISTRIBUTION},
    [FRD_KEY_RANDOM_GENERATOR] = {"random_generator", FRD_AS_WORD,
                                  .words = "tausworthe tausworthe64 lfsr"},
    [FRD_KEY_FORCE_ASYNC] = {"force_async", FRD_AS_COUNT, .max = UINT32_MAX},
    [FRD_KEY_FIXEDBUFS] = {"fixedbufs", .kind = FRD_AS_SWITCH},
    [FRD_KEY_REGISTERFILES] = {"registerfiles", .kind = FRD_AS_SWITCH},
    [FRD_KEY_SQTHREAD_POLL] = {"sqthread_poll", .kind = FRD_AS_SWITCH},
    [FRD_KEY_WRITE_LAT_LOG] = {"write_lat_log", .kind = FRD_AS_OPTIONAL_TEXT},
    [FRD_KEY_WRITE_BW_LOG] = {"write_bw_log", .kind = FRD_AS_OPTIONAL_TEXT},
    [FRD_KEY_WRITE_IOPS_LOG] = {"write_iops_log", .kind = FRD_AS_OPTIONAL_TEXT},
    [FRD_KEY_STATS] = {"stats", FRD_AS_SWITCH, .preset = 1},
    [FRD_KEY_PER_JOB_LOGS] = {"per_job_logs", FRD_AS_SWITCH, .preset = 1},
    [FRD_KEY_LOG_AVG_MSEC] = {"log_avg_msec", FRD_AS_COUNT, .max = UINT32_MAX},
    [FRD_KEY_LOG_WINDOW_VALUE] = {"log_window_value log_max_value", FRD_AS_WINDOW_VALUE,
                                  .words = "avg max both 0 1"},
    [FRD_KEY_LOG_OFFSET] = {"log_offset", .kind = FRD_AS_SWITCH},
    [FRD_KEY_LOG_ALTERNATE_EPOCH] = {"log_alternate_epoch log_unix_epoch", .kind = FRD_AS_SWITCH},
    [FRD_KEY_BWAVGTIME] = {"bwavgtime", FRD_AS_COUNT, 500, .min = 1, .max = UINT32_MAX},
    [FRD_KEY_IOPSAVGTIME] = {"iopsavgtime", FRD_AS_COUNT, 500, .min = 1, .max = UINT32_MAX},
    [FRD_KEY_DESCRIPTION] = {"description", .kind = FRD_AS_OPTIONAL_TEXT},
    [FRD_KEY_DISK_UTIL] = {"disk_util", FRD_AS_SWITCH, .preset = 1},
    [FRD_KEY_PERCENTILE_LIST] = {"percentile_list", .kind = FRD_AS_OPTIONAL_TEXT},
    [FRD_KEY_CLAT_PERCENTILES] = {"clat_percentiles", FRD_AS_SWITCH, .preset = 1},
    [FRD_KEY_LAT_PERCENTILES] = {"lat_percentiles", .kind = FRD_AS_SWITCH},
    [FRD_KEY_SLAT_PERCENTILES] = {"slat_percentiles", .kind = FRD_AS_SWITCH},
};
/* clang-format on */

void frd_section_preset(struct frd_section *section)
{
    *section = (struct frd_section){0};
    for (size_t key = 0; key < FRD_KEY_COUNT; key++)
        section->values[key].number = keys[key].preset;
}

static bool check_base(const struct frd_job_entry *entry)
{
    const uint64_t base = entry->value.number;
    if (base != 1000 && base != 1024)
        return FRD_REFUSE(entry, "write 1000 or 1024");
    return !entry->seen->units || base == entry->section->values[FRD_KEY_KB_BASE].number ||
           FRD_REFUSE(entry, "put it before the section's sizes");
}

/* To fio, a second filename adds to the first. */
static bool add_filename(struct frd_job_entry *entry, const char *earlier)
{
    char list[FRD_PATH_BYTES];
    if ((size_t)snprintf(list, sizeof list, "%s:%s", earlier, entry->value.text) >= sizeof list)
        return FRD_REFUSE(entry, "the files' names are too long; the limit is %zu bytes",
                          sizeof list - 1);
    if (!entry->seen->filename)
        frd_jobfile_note(entry->jobfile, entry->value.place,
                         "as in fio, the job reads this file as well as the earlier filename");
    entry->value.text = frd_text("%s", list);
    return true;
}

/* A key that is given again usually replaces its earlier value, but fio has exceptions. */
static bool store(struct frd_job_entry *entry)
{
    const enum frd_key key = entry->key;
    struct frd_section *const section = entry->section;
    const bool has_file = section->values[FRD_KEY_FILENAME].key != NULL;

    if (key == FRD_KEY_KB_BASE && !check_base(entry))
        return false;
    if (key == FRD_KEY_BSRANGE && section->share_count > 0)
        return FRD_REFUSE(entry, "fio would mix it with the earlier bssplit; keep one of them");
    section->has_late_directory |= key == FRD_KEY_DIRECTORY && entry->seen->inherits_filename;
    if (key == FRD_KEY_DIRECTORY && has_file && !entry->seen->filename) {
        frd_jobfile_note(entry->jobfile, entry->value.place,
                         "as in fio, directory does not apply to a filename from [global]");
        return true;
    }
    if (key == FRD_KEY_FILENAME && has_file && !add_filename(entry, section->values[key].text))
        return false;
    if (strcasecmp(entry->value.key, "rwmixwrite") == 0)
        entry->value.number = 100 - entry->value.number;
    entry->seen->filename |= key == FRD_KEY_FILENAME;
    section->values[key] = entry->value;
    return true;
}

bool frd_entry_apply(struct frd_job_entry *entry)
{
    char ours[2048];
    size_t key = 0;
    for (size_t used = 0; frd_name_index(keys[key].names, entry->value.key) < 0;) {
        used += (size_t)snprintf(ours + used, sizeof ours - used, "%s ", keys[key].names);
        if (++key == FRD_KEY_COUNT)
            return frd_entry_foreign(entry, ours);
    }

    char text[FRD_PATH_BYTES];
    entry->is_free_text = keys[key].kind <= FRD_AS_OPTIONAL_TEXT;
    if ((size_t)snprintf(text, sizeof text, "%s", entry->value.text) >= sizeof text)
        return FRD_REFUSE(entry, "the value is too long; the limit is %zu bytes", sizeof text - 1);
    entry->key = (enum frd_key)key;
    return frd_entry_value(entry, &keys[key], text) && store(entry);
}

static const struct frd_key_rule *key_named(const char *name)
{
    for (size_t key = 0; key < FRD_KEY_COUNT; key++)
        if (frd_name_index(keys[key].names, name) >= 0)
            return &keys[key];
    return NULL;
}

void frd_key_spell(const char *written, char name[FRD_KEY_NAME_BYTES])
{
    /* These are no other names of `direct` and `rwmixread`, but their opposites. */
    const struct frd_key_rule *const key =
        frd_name_index("buffered rwmixwrite", written) < 0 ? key_named(written) : NULL;
    const char *const names = key != NULL ? key->names : written;
    snprintf(name, FRD_KEY_NAME_BYTES, "%.*s", (int)strcspn(names, " "), names);
}

enum frd_fio_option frd_fio_option_named(const char *name)
{
    static const char flags[] =
        "time_based thread group_reporting new_group stonewall wait_for_previous exitall "
        "exitall_on_error norandommap fixedbufs registerfiles sqthread_poll hipri userspace_reap "
        "zero_buffers refill_buffers bs_unaligned blocksize_unaligned verify_only";
    bool is_known = key_named(name) != NULL;
    for (const struct frd_foreign_keys *foreign = frd_foreign_keys; foreign->names != NULL;
         foreign++)
        is_known |= frd_name_index(foreign->names, name) >= 0;
    return !is_known                          ? FRD_NOT_FIOS
           : frd_name_index(flags, name) >= 0 ? FRD_FIO_FLAG
                                              : FRD_FIO_VALUE;
}

/* Returns how many of the names begin so, and leaves the last of them in `found`. */
static size_t count_completions(const char *names, const char *start, const char **found)
{
    size_t count = 0;
    for (; *names != '\0'; names = frd_next_name(names)) {
        if (strcspn(names, " ") >= strlen(start) && strncmp(names, start, strlen(start)) == 0) {
            *found = names;
            count++;
        }
    }
    return count;
}

bool frd_fio_option_complete(char name[FRD_KEY_NAME_BYTES])
{
    const char *found = NULL;
    size_t count = 0;
    for (size_t key = 0; key < FRD_KEY_COUNT; key++)
        count += count_completions(keys[key].names, name, &found);
    for (const struct frd_foreign_keys *foreign = frd_foreign_keys; foreign->names != NULL;
         foreign++)
        count += count_completions(foreign->names, name, &found);
    if (count == 1)
        snprintf(name, FRD_KEY_NAME_BYTES, "%.*s", (int)strcspn(found, " "), found);
    return count == 1;
}

static void explain_split(const struct frd_section *section, char *text, size_t bytes)
{
    for (size_t i = 0, used = 0; i < section->share_count && used < bytes; i++)
        used += (size_t)snprintf(text + used, bytes - used, "%s%" PRIu32 "%% of %s bytes",
                                 i > 0 ? ", " : "", section->shares[i].percent,
                                 frd_show_count(section->shares[i].bytes).text);
}

void frd_section_explain(const struct frd_section *section, enum frd_key key, char *text,
                         size_t bytes)
{
    const struct frd_job_value *const value = &section->values[key];
    const struct frd_shown number = frd_show_count(value->number);
    const enum frd_value_kind kind = keys[key].kind;

    if (value->is_percent)
        snprintf(text, bytes, "%s%% of the %s", number.text,
                 key == FRD_KEY_IO_SIZE ? "size" : "file");
    else if (kind == FRD_AS_BYTES || kind == FRD_AS_BLOCK ||
             (kind == FRD_AS_FILE_SIZE && value->upper == value->number))
        snprintf(text, bytes, "%s bytes", number.text);
    else if (kind == FRD_AS_RANGE)
        snprintf(text, bytes, "%s to %s bytes, in steps of %s", number.text,
                 frd_show_count(value->upper).text, number.text);
    else if (kind == FRD_AS_SPLIT)
        explain_split(section, text, bytes);
    else if (kind == FRD_AS_SECONDS || kind == FRD_AS_MICROSECONDS)
        snprintf(text, bytes, "%s", frd_show_ns(value->number).text);
    else if (kind == FRD_AS_RATE)
        snprintf(text, bytes, "%s %s a second for each client", number.text,
                 key == FRD_KEY_RATE || key == FRD_KEY_RATE_MIN ? "bytes" : "reads");
    else if (key == FRD_KEY_RWMIXREAD)
        snprintf(text, bytes, "%s%% reads, if rw is mixed", number.text);
    else if (kind == FRD_AS_COUNT)
        snprintf(text, bytes, "%s", number.text);
    else if (kind == FRD_AS_SWITCH)
        snprintf(text, bytes, "%s%s", key == FRD_KEY_DIRECT ? "O_DIRECT " : "",
                 value->number ? "on" : "off");
    else if (kind == FRD_AS_DISTRIBUTION && value->number == FRD_SKEW_ZIPF)
        snprintf(text, bytes, "zipf, with theta %g", section->skew.parameter);
    else
        snprintf(text, bytes, "%s", value->text);
}
