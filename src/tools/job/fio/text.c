/* fio's normal text. A line whose figures foreread does not measure is left out. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/console.h"
#include "tools/job/fio/outputs.h"

static const char *const time_units[] = {"nsec", "usec", "msec"};
static const char *const latency_names[] = {"slat", "clat", "lat"};

/* In so many characters and a prefix, as 9999, 10.0k and 100k are in four. */
static struct frd_shown scaled(double value, int width, bool is_binary)
{
    static const char *const prefixes[][6] = {{"", "k", "M", "G", "T", "P"},
                                              {"", "Ki", "Mi", "Gi", "Ti", "Pi"}};
    struct frd_shown shown;
    size_t prefix = 0;

    for (value = floor(value); value >= pow(10, width) && prefix + 1 < FRD_COUNT_OF(prefixes[0]);
         prefix++)
        value /= is_binary ? 1024 : 1000;
    const int decimals = prefix > 0 ? width - 2 - (int)log10(value) : 0;
    snprintf(shown.text, sizeof shown.text, "%.*f%s", decimals > 0 ? decimals : 0, value,
             prefixes[is_binary][prefix]);
    return shown;
}

static struct frd_shown binary(double value)
{
    return scaled(value, 4, true);
}

static struct frd_shown decimal(double value)
{
    return scaled(value, 4, false);
}

void frd_fio_text_begin(const struct frd_job_run *run, FILE *out)
{
    uint32_t clients = 0;

    for (uint32_t i = 0; i < run->job_count; i++) {
        const struct frd_job *const job = &run->jobs[i];
        const struct frd_section *const section = &run->jobfile.sections[i];
        const char *const rw = frd_section_text(section, FRD_KEY_RW, "read");
        fprintf(out, "%s: (g=%" PRIu32 "): rw=%.*s, bs=", console_plain(job->name).text, job->group,
                (int)strcspn(rw, ":"), rw);
        for (const char *direction = "RWT"; *direction != '\0'; direction++)
            fprintf(out, "(%c) %sB-%sB, ", *direction, binary(job->shape.sizes.min_bytes).text,
                    binary(job->shape.sizes.max_bytes).text);
        fprintf(out, "ioengine=%s, iodepth=%" PRIu64 "\n%s",
                frd_section_text(section, FRD_KEY_IOENGINE, "psync"),
                section->values[FRD_KEY_IODEPTH].number, job->spec.run.clients > 1 ? "...\n" : "");
        clients += job->spec.run.clients;
    }
    fprintf(out, FRD_FIO_VERSION "\nStarting %" PRIu32 " thread%s\n", clients,
            clients > 1 ? "s" : "");
}

/* ---- One job ---- */

/* fio's choice among time_units. */
static size_t unit_for(double least_ns, double most_ns, double deviation_ns)
{
    if (least_ns > 2e6 && most_ns >= 1e8 && deviation_ns > 1e6)
        return 2;
    return least_ns > 2e3 && most_ns >= 1e5 && deviation_ns > 1e3 ? 1 : 0;
}

static void put_latency(FILE *out, const struct frd_fio_entry *entry, enum frd_fio_latency latency)
{
    const struct frd_fio_moments ns = frd_fio_latency(&entry->latencies[latency]);
    const size_t unit = unit_for(ns.min, ns.max, ns.deviation);
    const double unit_ns = pow(1000, (double)unit);

    if (ns.count > 0)
        fprintf(out, "    %4s (%s): min=%s, max=%s, avg=%5.2f, stdev=%5.2f\n",
                latency_names[latency], time_units[unit], scaled(ns.min / unit_ns, 6, false).text,
                scaled(ns.max / unit_ns, 6, false).text, ns.mean / unit_ns, ns.deviation / unit_ns);
}

/* At least two, and enough for each percentage. */
static int count_decimals(const struct frd_fio_percentiles *percentiles)
{
    int decimals = 2;
    for (size_t i = 0; i < percentiles->count; i++)
        while (decimals < 6 &&
               fabs(remainder(percentiles->percents[i] * pow(10, decimals), 1)) > 1e-4)
            decimals++;
    return decimals;
}

static void put_percentiles(FILE *out, const struct frd_fio_percentiles *percentiles,
                            const char *name)
{
    const size_t count = percentiles->count;
    if (count == 0)
        return;
    const double most_ns = (double)percentiles->values_ns[count - 1];
    const size_t unit = unit_for((double)percentiles->values_ns[0], most_ns, INFINITY);
    const double unit_ns = pow(1000, (double)unit);
    const int width = (int)fmax(log10(most_ns / unit_ns) + 1, 4),
              decimals = count_decimals(percentiles);
    const size_t in_line = (size_t)(73 / (decimals + 10 + width));

    fprintf(out, "    %s percentiles (%s):\n", name, time_units[unit]);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s %*.*fth=[%*.0f]%s", i % in_line == 0 ? "     |" : "", decimals + 3,
                decimals, percentiles->percents[i], width,
                ceil((double)percentiles->values_ns[i] / unit_ns),
                i + 1 == count           ? "\n"
                : (i + 1) % in_line == 0 ? ",\n"
                                         : ",");
}

static void put_samples(FILE *out, const struct frd_fio_figures *figures,
                        const struct frd_fio_entry *entry)
{
    const struct frd_fio_moments *const kib = &entry->rates[FRD_RATE_KIB],
                                        *const reads = &entry->rates[FRD_RATE_READS];
    const double unit_kib = kib->mean > FRD_MIB ? 1024 : 1;

    if (kib->count > 0)
        fprintf(out,
                "   bw (  %s/s): min=%5.0f, max=%5.0f, per=%3.2f%%, avg=%5.2f, stdev=%5.2f, "
                "samples=%" PRIu64 "\n",
                unit_kib > 1 ? "MiB" : "KiB", floor(kib->min / unit_kib),
                floor(kib->max / unit_kib), frd_fio_bandwidth_share(figures, entry),
                kib->mean / unit_kib, kib->deviation / unit_kib, kib->count);
    if (reads->count > 0)
        fprintf(out,
                "   iops        : min=%5.0f, max=%5.0f, avg=%5.2f, stdev=%5.2f, samples=%" PRIu64
                "\n",
                floor(reads->min), floor(reads->max), reads->mean, reads->deviation, reads->count);
}

/* Those that are not empty, at most five in a line. */
static void put_bands(FILE *out, const struct frd_fio_entry *entry)
{
    double percents[FRD_FIO_BAND_COUNT];
    size_t in_line = 0;

    frd_fio_bands(entry, percents);
    for (size_t band = 0; band < FRD_FIO_BAND_COUNT; band++) {
        const size_t unit = frd_fio_band_unit(band);
        if (percents[band] > 0) {
            if (in_line++ == 0)
                fprintf(out, "  lat (%s)   :", time_units[unit]);
            fprintf(out, "%s %s=%3.2f%%", in_line > 1 ? "," : "", frd_fio_band_name(band),
                    fmax(percents[band], 0.01));
        }
        if (in_line == 5 || (in_line > 0 && (band + 1 == FRD_FIO_BAND_COUNT ||
                                             frd_fio_band_unit(band + 1) != unit))) {
            fputc('\n', out);
            in_line = 0;
        }
    }
}

static void put_entry(FILE *out, const struct frd_fio_figures *figures,
                      const struct frd_fio_entry *entry)
{
    const struct frd_job *const job = &figures->run->jobs[entry->job];
    const char *const description =
        figures->run->jobfile.sections[entry->job].values[FRD_KEY_DESCRIPTION].text;
    const double bytes_per_second = frd_fio_per_second(entry->bytes, entry->longest_ns);
    const struct frd_usage *const usage = &entry->usage;

    fprintf(out, "%s: (groupid=%" PRIu32 ", jobs=%" PRIu32 "): err=%2" PRIu32 ": pid=%ld: %s\n",
            console_plain(job->name).text, job->group, entry->clients, frd_fio_error(entry),
            (long)getpid(), figures->date);
    if (description != NULL)
        fprintf(out, "  Description  : [%s]\n", console_plain(description).text);
    fprintf(out, "  read: IOPS=%s, BW=%sB/s (%sB/s)(%sB/%" PRIu64 "msec)\n",
            decimal(frd_fio_per_second(entry->reads, entry->longest_ns)).text,
            binary(bytes_per_second).text, decimal(bytes_per_second).text,
            binary((double)entry->bytes).text,
            frd_divide_up(entry->longest_ns, FRD_MILLISECOND_NS));
    for (enum frd_fio_latency latency = 0; latency < FRD_FIO_LATENCY_COUNT; latency++)
        put_latency(out, entry, latency);
    for (enum frd_fio_latency latency = 0; latency < FRD_FIO_LATENCY_COUNT; latency++) {
        const struct frd_fio_percentiles percentiles = frd_fio_percentiles(figures, entry, latency);
        put_percentiles(out, &percentiles, latency_names[latency]);
    }
    put_samples(out, figures, entry);
    put_bands(out, entry);
    if (usage->user_ns != FRD_UNKNOWN && usage->voluntary_switches != FRD_UNKNOWN &&
        usage->major_faults != FRD_UNKNOWN)
        fprintf(out,
                "  cpu          : usr=%3.2f%%, sys=%3.2f%%, ctx=%" PRIu64 ", majf=%" PRIu64
                ", minf=%" PRIu64 "\n",
                frd_fio_percent(usage->user_ns, entry->all_ns),
                frd_fio_percent(usage->system_ns, entry->all_ns),
                usage->voluntary_switches + usage->involuntary_switches, usage->major_faults,
                usage->minor_faults);
    fputs("  IO depths    :", out);
    for (size_t i = 0; i < FRD_FIO_DEPTH_COUNT; i++)
        fprintf(out, "%s %s=%3.1f%%", i > 0 ? "," : "", frd_fio_depth_names[i],
                frd_fio_depth_percent(entry, i));
    fputc('\n', out);
    if (figures->total != NULL)
        fprintf(out,
                "     issued rwts: total=%" PRIu64 ",0,0,0 short=%" PRIu64
                ",0,0,0 dropped=0,0,0,0\n",
                entry->reads, entry->short_reads);
    if (entry->counts_errors)
        fprintf(out, "     errors    : total=%" PRIu64 ", first_error=%d/<%s>\n", entry->errors,
                entry->first_error, strerror(entry->first_error));
}

/* ---- The whole run ---- */

static void put_group(FILE *out, uint32_t number, struct frd_fio_group group)
{
    const double rate = frd_fio_per_second(group.bytes, group.longest_ns);
    const double least = group.least_bytes_per_second, most = group.most_bytes_per_second;

    fprintf(out, "\nRun status group %" PRIu32 " (all jobs):\n", number);
    fprintf(out, "   READ: bw=%sB/s (%sB/s), %sB/s-%sB/s (%sB/s-%sB/s), ", binary(rate).text,
            decimal(rate).text, binary(least).text, binary(most).text, decimal(least).text,
            decimal(most).text);
    fprintf(out, "io=%sB (%sB), run=%" PRIu64 "-%" PRIu64 "msec\n",
            binary((double)group.bytes).text, decimal((double)group.bytes).text,
            frd_divide_up(group.shortest_ns, FRD_MILLISECOND_NS),
            frd_divide_up(group.longest_ns, FRD_MILLISECOND_NS));
}

static void put_disk(FILE *out, const struct frd_fio_figures *figures)
{
    const struct frd_disk_counts *const traffic = &figures->total->traffic;

    fprintf(out,
            "\nDisk stats (read/write):\n  %s: ios=%" PRIu64 "/%" PRIu64 ", sectors=%" PRIu64
            "/%" PRIu64,
            figures->total->disk.whole_name, traffic->reads, traffic->writes,
            traffic->read_bytes / 512, traffic->written_bytes / 512);
    fprintf(out,
            ", merge=%" PRIu64 "/%" PRIu64 ", ticks=%" PRIu32 "/%" PRIu32 ", in_queue=%" PRIu32
            ", util=%3.2f%%\n",
            traffic->merged_reads, traffic->merged_writes, traffic->read_ms, traffic->write_ms,
            traffic->queue_ms, frd_fio_disk_percent(figures));
}

/* How each job really read, which our own options may have changed; then notes and warnings. */
static void put_remarks(FILE *out, const struct frd_job_run *run)
{
    for (uint32_t i = 0; i < run->result_count && run->results[i]->ran; i++) {
        const struct frd_spec *const spec = &run->results[i]->spec;
        fprintf(out, "foreread: [%s] backend %s, %s", console_plain(run->jobs[i].name).text,
                spec->io.backend->name, spec->io.direct ? "direct" : "buffered");
        if (spec->lookahead.policy->hear != NULL)
            fprintf(out, ", policy %s", spec->lookahead.policy->name);
        if (spec->lookahead.distance != FRD_NONE)
            fprintf(out, ", distance %" PRIu32, spec->lookahead.distance);
        fputc('\n', out);
    }
    for (const char *const *note = run->jobfile.notes; *note != NULL; note++)
        fprintf(out, "foreread: note: %s\n", console_plain(*note).text);
    for (enum frd_warning warning = 0; warning < FRD_WARN_COUNT; warning++)
        if (run->total->warnings.messages[warning][0] != '\0')
            fprintf(out, "foreread: warning: %s [%s]\n",
                    console_plain(run->total->warnings.messages[warning]).text,
                    frd_warning_code(warning));
}

void frd_fio_text_write(const struct frd_fio_figures *figures, FILE *out)
{
    const struct frd_job *const jobs = figures->run->jobs;
    const struct frd_fio_entry *const entries = figures->entries;

    fputc('\n', out);
    for (uint32_t i = 0; i < figures->count; i++)
        put_entry(out, figures, &entries[i]);
    for (uint32_t i = 0; i < figures->count; i++)
        if (i == 0 || jobs[entries[i].job].group != jobs[entries[i - 1].job].group)
            put_group(out, jobs[entries[i].job].group, frd_fio_group_of(figures, &entries[i]));
    if (figures->has_disk)
        put_disk(out, figures);

    fputc('\n', out);
    if (figures->is_simulated)
        fputs("foreread: SIMULATED: these are a model's figures, and no disk was read\n", out);
    if (figures->emulated[0] != '\0')
        fprintf(out, "foreread: EMULATED disk: %s\n", console_plain(figures->emulated).text);
    if (figures->total != NULL)
        put_remarks(out, figures->run);
}
