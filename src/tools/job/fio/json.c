/* fio's --output-format=json. What foreread does not measure is left out. */
#include <inttypes.h>

#include "tools/common/set.h"
#include "tools/job/fio/outputs.h"

struct writer {
    struct frd_json json;
    const struct frd_fio_figures *figures;
    bool with_bins;
};

static void write_bins(struct frd_json *json, const struct frd_histogram *histogram)
{
    const uint64_t count = frd_histogram_count(histogram);
    char key[32];

    frd_json_open(json, "bins", '{');
    for (uint64_t bucket = 0, seen = 0; seen < count; bucket++) {
        const uint64_t in_bucket = frd_histogram_count_in(histogram, bucket);
        seen += in_bucket;
        if (in_bucket == 0)
            continue;
        snprintf(key, sizeof key, "%" PRIu64, frd_histogram_rank_ns(histogram, seen));
        frd_json_count(json, key, in_bucket);
    }
    frd_json_close(json, '}');
}

static void write_latency(struct writer *writer, const struct frd_fio_entry *entry,
                          enum frd_fio_latency latency)
{
    static const char *const names[] = {"slat_ns", "clat_ns", "lat_ns"};
    const struct frd_fio_moments moments = frd_fio_latency(&entry->latencies[latency]);
    const struct frd_fio_percentiles percentiles =
        frd_fio_percentiles(writer->figures, entry, latency);
    struct frd_json *const json = &writer->json;

    frd_json_open(json, names[latency], '{');
    frd_json_count(json, "min", (uint64_t)moments.min);
    frd_json_count(json, "max", (uint64_t)moments.max);
    frd_json_real(json, "mean", moments.mean);
    frd_json_real(json, "stddev", moments.deviation);
    frd_json_count(json, "N", moments.count);
    if (percentiles.count > 0) {
        frd_json_open(json, "percentile", '{');
        for (size_t i = 0; i < percentiles.count; i++) {
            char key[32];
            snprintf(key, sizeof key, "%f", percentiles.percents[i]);
            frd_json_count(json, key, percentiles.values_ns[i]);
        }
        frd_json_close(json, '}');
        if (writer->with_bins)
            write_bins(json, &entry->latencies[latency].histogram);
    }
    frd_json_close(json, '}');
}

static void write_direction(struct writer *writer, const char *name,
                            const struct frd_fio_entry *entry)
{
    const struct frd_fio_moments *const kib = &entry->rates[FRD_RATE_KIB],
                                        *const reads = &entry->rates[FRD_RATE_READS];
    const uint64_t bytes_per_second = (uint64_t)frd_fio_per_second(entry->bytes, entry->longest_ns);
    struct frd_json *const json = &writer->json;

    frd_json_open(json, name, '{');
    frd_json_count(json, "io_bytes", entry->bytes);
    frd_json_count(json, "io_kbytes", entry->bytes / FRD_KIB);
    frd_json_count(json, "bw_bytes", bytes_per_second);
    frd_json_count(json, "bw", bytes_per_second / FRD_KIB);
    frd_json_real(json, "iops", frd_fio_per_second(entry->reads, entry->longest_ns));
    frd_json_count(json, "runtime", frd_divide_up(entry->longest_ns, FRD_MILLISECOND_NS));
    frd_json_count(json, "total_ios", entry->reads);
    frd_json_count(json, "short_ios", entry->short_reads);
    for (enum frd_fio_latency latency = 0; latency < FRD_FIO_LATENCY_COUNT; latency++)
        write_latency(writer, entry, latency);
    frd_json_count(json, "bw_min", (uint64_t)kib->min);
    frd_json_count(json, "bw_max", (uint64_t)kib->max);
    frd_json_real(json, "bw_agg", frd_fio_bandwidth_share(writer->figures, entry));
    frd_json_real(json, "bw_mean", kib->mean);
    frd_json_real(json, "bw_dev", kib->deviation);
    frd_json_count(json, "bw_samples", kib->count);
    frd_json_count(json, "iops_min", (uint64_t)reads->min);
    frd_json_count(json, "iops_max", (uint64_t)reads->max);
    frd_json_real(json, "iops_mean", reads->mean);
    frd_json_real(json, "iops_stddev", reads->deviation);
    frd_json_count(json, "iops_samples", reads->count);
    frd_json_close(json, '}');
}

static void write_distributions(struct frd_json *json, const struct frd_fio_entry *entry)
{
    static const char *const units[] = {"latency_ns", "latency_us", "latency_ms"};
    double percents[FRD_FIO_BAND_COUNT];

    frd_json_open(json, "iodepth_level", '{');
    for (size_t i = 0; i < FRD_FIO_DEPTH_COUNT; i++)
        frd_json_real(json, frd_fio_depth_names[i], frd_fio_depth_percent(entry, i));
    frd_json_close(json, '}');

    frd_fio_bands(entry, percents);
    for (size_t unit = 0, band = 0; unit < FRD_FIO_UNIT_COUNT; unit++) {
        frd_json_open(json, units[unit], '{');
        for (; band < FRD_FIO_BAND_COUNT && frd_fio_band_unit(band) == unit; band++)
            frd_json_real(json, frd_fio_band_name(band), percents[band]);
        frd_json_close(json, '}');
    }
}

/* Of an option that is given twice, the last counts. */
static void write_options(struct writer *writer, const char *name, uint32_t section)
{
    const struct frd_jobfile *const jobfile = &writer->figures->run->jobfile;
    struct frd_set seen = {0};

    frd_json_open(&writer->json, name, '{');
    for (uint64_t i = jobfile->written_count; i-- > 0;) {
        const struct frd_written_option *const option = &jobfile->written[i];
        const uint32_t known = seen.count;
        if (option->section == section && frd_set_add_text(&seen, option->key) == known)
            frd_json_string(&writer->json, option->key, option->text);
    }
    frd_json_close(&writer->json, '}');
    frd_set_free(&seen);
}

static void write_way(struct frd_json *json, const struct frd_result *result)
{
    frd_json_open(json, "foreread", '{');
    frd_json_string(json, "backend", result->spec.io.backend->name);
    frd_json_count(json, "distance",
                   result->spec.lookahead.distance != FRD_NONE ? result->spec.lookahead.distance
                                                               : FRD_UNKNOWN);
    frd_json_bool(json, "direct", result->spec.io.direct);
    frd_warnings_write(&result->warnings, json);
    frd_json_close(json, '}');
}

static void write_entry(struct writer *writer, const struct frd_fio_entry *entry)
{
    static const struct frd_fio_entry nothing;
    const struct frd_job_run *const run = writer->figures->run;
    const struct frd_job *const job = &run->jobs[entry->job];
    const struct frd_usage *const usage = &entry->usage;
    struct frd_json *const json = &writer->json;

    frd_json_open(json, NULL, '{');
    frd_json_string(json, "jobname", job->name);
    frd_json_count(json, "groupid", job->group);
    frd_json_count(json, "job_start", entry->started_ns / FRD_MILLISECOND_NS);
    frd_json_count(json, "error", frd_fio_error(entry));
    write_options(writer, "job options", entry->job);
    if (writer->figures->total != NULL)
        write_way(json, run->results[entry->job]);
    write_direction(writer, "read", entry);
    write_direction(writer, "write", &nothing);
    write_direction(writer, "trim", &nothing);
    frd_json_count(json, "job_runtime", frd_divide_up(entry->all_ns, FRD_MILLISECOND_NS));
    frd_json_real(json, "usr_cpu", frd_fio_percent(usage->user_ns, entry->all_ns));
    frd_json_real(json, "sys_cpu", frd_fio_percent(usage->system_ns, entry->all_ns));
    frd_json_count(json, "ctx",
                   frd_known_sum(usage->voluntary_switches, usage->involuntary_switches));
    frd_json_count(json, "majf", usage->major_faults);
    frd_json_count(json, "minf", usage->minor_faults);
    write_distributions(json, entry);
    if (entry->counts_errors) {
        frd_json_count(json, "total_err", entry->errors);
        frd_json_count(json, "first_error", (uint64_t)entry->first_error);
    }
    frd_json_close(json, '}');
}

static void write_disk(struct frd_json *json, const struct frd_fio_figures *figures)
{
    const struct frd_disk_counts *const traffic = &figures->total->traffic;

    frd_json_open(json, "disk_util", '[');
    frd_json_open(json, NULL, '{');
    frd_json_string(json, "name", figures->total->disk.whole_name);
    frd_json_count(json, "read_ios", traffic->reads);
    frd_json_count(json, "write_ios", traffic->writes);
    frd_json_count(json, "read_sectors", traffic->read_bytes / 512);
    frd_json_count(json, "write_sectors", traffic->written_bytes / 512);
    frd_json_count(json, "read_merges", traffic->merged_reads);
    frd_json_count(json, "write_merges", traffic->merged_writes);
    frd_json_count(json, "read_ticks", traffic->read_ms);
    frd_json_count(json, "write_ticks", traffic->write_ms);
    frd_json_count(json, "in_queue", traffic->queue_ms);
    frd_json_real(json, "util", frd_fio_disk_percent(figures));
    frd_json_close(json, '}');
    frd_json_close(json, ']');
}

static void write_remarks(struct frd_json *json, const struct frd_job_run *run)
{
    frd_json_open(json, "foreread", '{');
    frd_json_open(json, "notes", '[');
    for (const char *const *note = run->jobfile.notes; *note != NULL; note++)
        frd_json_string(json, NULL, *note);
    frd_json_close(json, ']');
    frd_warnings_write(&run->total->warnings, json);
    frd_json_close(json, '}');
}

void frd_fio_json_write(const struct frd_fio_figures *figures, bool with_bins, FILE *out)
{
    struct writer writer = {{.out = out}, figures, with_bins};
    struct frd_json *const json = &writer.json;

    frd_json_open(json, NULL, '{');
    frd_json_string(json, "fio version", "foreread-" FRD_VERSION);
    frd_json_count(json, "timestamp", figures->now_ns / FRD_SECOND_NS);
    frd_json_count(json, "timestamp_ms", figures->now_ns / FRD_MILLISECOND_NS);
    frd_json_string(json, "time", figures->date);
    frd_json_bool(json, "simulated", figures->is_simulated);
    frd_json_fact(json, "emulated_device", figures->emulated);
    write_options(&writer, "global options", FRD_GLOBAL_SECTION);
    frd_json_open(json, "jobs", '[');
    for (uint32_t i = 0; i < figures->count; i++)
        write_entry(&writer, &figures->entries[i]);
    frd_json_close(json, ']');
    if (figures->has_disk)
        write_disk(json, figures);
    if (figures->total != NULL)
        write_remarks(json, figures->run);
    frd_json_close(json, '}');
    fputc('\n', out);
}
