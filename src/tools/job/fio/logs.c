/* fio's logs of latency, bandwidth and IOPS. As in fio, they are written after the run. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/console.h"
#include "lib/os/watched.h"
#include "tools/job/files.h"
#include "tools/job/fio/outputs.h"

/* The first three are those of enum frd_fio_latency. */
enum kind {
    BANDWIDTH = FRD_FIO_LATENCY_COUNT,
    IOPS,
    KIND_COUNT,
};

static const struct {
    const char *suffix;
    enum frd_key key;
} kinds[KIND_COUNT] = {
    {"slat", FRD_KEY_WRITE_LAT_LOG},  {"clat", FRD_KEY_WRITE_LAT_LOG},
    {"lat", FRD_KEY_WRITE_LAT_LOG},   {"bw", FRD_KEY_WRITE_BW_LOG},
    {"iops", FRD_KEY_WRITE_IOPS_LOG},
};

/* One log of one client. */
struct log_file {
    uint32_t job, client;
    uint32_t number; /* of the client among all, from 1 */
    size_t kind;
    char path[FRD_PATH_BYTES + 256];
};

bool frd_fio_has_logs(const struct frd_section *section)
{
    bool has_logs = false;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        has_logs |= section->values[kinds[kind].key].key != NULL;
    return has_logs;
}

static bool is_wanted(const struct frd_job_run *run, struct log_file *log)
{
    const struct frd_section *const section = &run->jobfile.sections[log->job];
    const struct frd_job_value *const prefix = &section->values[kinds[log->kind].key];
    char number[16] = "";
    if (prefix->key == NULL)
        return false;

    if (section->values[FRD_KEY_PER_JOB_LOGS].number)
        snprintf(number, sizeof number, ".%" PRIu32, log->number);
    snprintf(log->path, sizeof log->path, "%s_%s%s.log",
             prefix->text[0] != '\0' ? prefix->text : section->name, kinds[log->kind].suffix,
             number);
    return true;
}

/* Steps through the run's logs. Begin with a zeroed `log`. */
static bool next_log(const struct frd_job_run *run, struct log_file *log)
{
    do {
        if (log->number == 0) {
            log->number = 1;
        } else if (++log->kind == KIND_COUNT) {
            log->kind = 0;
            log->number++;
            log->client = (log->client + 1) % run->jobs[log->job].spec.run.clients;
            log->job += log->client == 0;
        }
    } while (log->job < run->job_count && !is_wanted(run, log));
    return log->job < run->job_count;
}

/* ---- Before the run ---- */

static bool is_same_file(const struct stat *status, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == status->st_dev &&
           other.st_ino == status->st_ino;
}

/* Outputs are text, so this is a data file, though perhaps of a section that does not run. */
static bool is_binary(const char *path)
{
    char start[4096];
    FILE *const in = fopen(path, "rb");
    const size_t bytes = in != NULL ? fread(start, 1, sizeof start, in) : 0;
    if (in != NULL)
        fclose(in);
    return memchr(start, '\0', bytes) != NULL;
}

static bool is_input(const struct frd_job_run *run, const struct stat *status)
{
    for (uint64_t i = 0; i < run->jobfile.path_count; i++)
        if (is_same_file(status, run->jobfile.paths[i]))
            return true;
    for (const struct frd_job *job = run->jobs; job < run->jobs + run->job_count; job++) {
        const uint64_t sets =
            frd_path_names_clients(job->spec.target.file) ? job->spec.run.clients : 1;
        for (uint64_t i = 0; i < frd_min(sets * job->shape.file_count, FRD_JOB_FILE_LIMIT); i++) {
            char path[FRD_PATH_BYTES];
            frd_job_path(path, job, (uint32_t)(i / job->shape.file_count),
                         (uint32_t)(i % job->shape.file_count));
            if (is_same_file(status, path))
                return true;
        }
    }
    return false;
}

bool frd_fio_check_output(const struct frd_job_run *run, const char *path, struct frd_error *error)
{
    struct stat status;
    struct frd_output output = {0};
    const bool exists = stat(path, &status) == 0;

    if (exists && (S_ISBLK(status.st_mode) || (S_ISREG(status.st_mode) && is_input(run, &status))))
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: is a file that the job reads, or a disk; write the output to another",
                        path);
    if (exists && S_ISREG(status.st_mode) && is_binary(path))
        return FRD_FAIL(
            error, FRD_INVALID,
            "%s: holds data that is not text; remove it, or write the output to another", path);
    if (exists && S_ISFIFO(status.st_mode)) /* to open and close it would end its reader */
        return true;
    const int cause = frd_output_open(&output, path, FRD_OUTPUT_REPLACE, console_watch());
    frd_output_close(&output);
    return cause == 0 ||
           FRD_FAIL(error, FRD_INVALID, "%s: cannot write it: %s", path, strerror(cause));
}

bool frd_fio_logs_check(const struct frd_job_run *run, struct frd_error *error)
{
    for (struct log_file log = {0}; next_log(run, &log);)
        if (!frd_fio_check_output(run, log.path, error))
            return false;
    return true;
}

/* ---- After it ---- */

static uint64_t value_of(const struct frd_log *log, const struct frd_log_entry *entry, size_t kind,
                         bool takes_max)
{
    const bool is_one_read = log->width_ns == 0;
    const double seconds =
        (double)(is_one_read ? frd_max(entry->sum_ns[FRD_CLAT], 1) : log->width_ns) /
        (double)FRD_SECOND_NS;

    if (kind == BANDWIDTH) /* for one read, fio's kilobyte is 1,000 bytes */
        return (uint64_t)((double)entry->bytes / (is_one_read ? 1000 : 1024) / seconds);
    if (kind == IOPS)
        return is_one_read ? 1 : (uint64_t)((double)entry->reads / seconds + 0.5);
    return takes_max ? entry->max_ns[kind]
                     : entry->sum_ns[kind] / (kind == FRD_SLAT ? entry->submissions : entry->reads);
}

/* Each line has the time in ms, the value, 0 for a read, the size, perhaps the offset, and the
 * priority. */
static void put_entries(FILE *out, const struct frd_job_run *run, const struct log_file *file)
{
    const struct frd_job_value *const values = run->jobfile.sections[file->job].values;
    const struct frd_result *const result = run->results[file->job];
    const struct frd_log *const log = &run->jobs[file->job].observers[file->client].log;
    const uint64_t origin_ns = values[FRD_KEY_LOG_UNIX_EPOCH].number ? result->started_ns : 0;
    const uint64_t elapsed_ns = result->clients[file->client].elapsed_ns;
    const bool is_one_read = log->width_ns == 0;

    for (const struct frd_log_entry *entry = log->entries; entry < log->entries + log->count;
         entry++) {
        /* As in fio, the last, short window gives latencies but no rates. */
        const bool is_short = !is_one_read && entry->end_ns > elapsed_ns;
        if ((file->kind == FRD_SLAT && entry->submissions == 0) ||
            (is_short && file->kind >= BANDWIDTH))
            continue;
        fprintf(out, "%" PRIu64 ", %" PRIu64 ", 0, %" PRIu64,
                (origin_ns + (is_short ? elapsed_ns : entry->end_ns)) / FRD_MILLISECOND_NS,
                value_of(log, entry, file->kind, values[FRD_KEY_LOG_MAX_VALUE].number),
                is_one_read ? entry->bytes : 0);
        if (values[FRD_KEY_LOG_OFFSET].number)
            fprintf(out, ", %" PRIu64, is_one_read ? entry->offset : 0);
        fputs(", 0\n", out);
    }
}

void frd_fio_logs_write(const struct frd_job_run *run, struct frd_error *error)
{
    for (struct log_file log = {0}; next_log(run, &log) && run->results[log.job]->ran;) {
        const bool is_shared = !run->jobfile.sections[log.job].values[FRD_KEY_PER_JOB_LOGS].number;
        struct frd_output output = {0};

        int cause =
            frd_output_open(&output, log.path, is_shared ? FRD_OUTPUT_APPEND : FRD_OUTPUT_REPLACE,
                            &(struct frd_watch){0});
        if (cause == 0 && (cause = frd_output_begin(&output)) == 0)
            put_entries(output.stream, run, &log);
        const int closing_cause = frd_output_close(&output);
        if (cause != 0 || closing_cause != 0)
            frd_error_set(error, FRD_FAILED, "%s: cannot write it: %s", log.path,
                          strerror(cause != 0 ? cause : closing_cause));
    }
}
