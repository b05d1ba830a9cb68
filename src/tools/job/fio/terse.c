/* fio's terse line, versions 3 to 5. A field that was not measured is empty. */
#include <inttypes.h>
#include <math.h>

#include "cli/console.h"
#include "tools/job/fio/outputs.h"

/* The format has no way to quote its separator. */
static void put_text(FILE *out, const char *text)
{
    const struct console_plain plain = console_plain(text);
    fputc(';', out);
    for (const char *c = plain.text; *c != '\0'; c++)
        fputc(*c == ';' ? ',' : *c, out);
}

static void put_count(FILE *out, uint64_t count)
{
    fputc(';', out);
    if (count != FRD_UNKNOWN)
        fprintf(out, "%" PRIu64, count);
}

static void put_percent(FILE *out, int decimals, double percent)
{
    fputc(';', out);
    if (!isnan(percent))
        fprintf(out, "%.*f%%", decimals, percent);
}

static void put_latency_us(FILE *out, const struct frd_spread *spread)
{
    const struct frd_fio_moments ns = frd_fio_latency(spread);
    fprintf(out, ";%.0f;%.0f;%f;%f", floor(ns.min / 1000), floor(ns.max / 1000), ns.mean / 1000,
            ns.deviation / 1000);
}

static void put_direction(FILE *out, const struct frd_fio_figures *figures,
                          const struct frd_fio_entry *entry, uint32_t version)
{
    const struct frd_fio_moments *const kib = &entry->rates[FRD_RATE_KIB],
                                        *const reads = &entry->rates[FRD_RATE_READS];
    struct frd_fio_percentiles percentiles = frd_fio_percentiles(figures, entry, FRD_LAT);
    if (percentiles.count == 0)
        percentiles = frd_fio_percentiles(figures, entry, FRD_CLAT);

    put_count(out, entry->bytes / FRD_KIB);
    put_count(out, (uint64_t)frd_fio_per_second(entry->bytes, entry->longest_ns) / FRD_KIB);
    put_count(out, (uint64_t)frd_fio_per_second(entry->reads, entry->longest_ns));
    put_count(out, frd_divide_up(entry->longest_ns, FRD_MILLISECOND_NS));
    put_latency_us(out, &entry->latencies[FRD_SLAT]);
    put_latency_us(out, &entry->latencies[FRD_CLAT]);
    for (size_t i = 0; i < FRD_FIO_PERCENTILE_LIMIT; i++) {
        if (i < percentiles.count)
            fprintf(out, ";%f%%=%" PRIu64, percentiles.percents[i],
                    percentiles.values_ns[i] / 1000);
        else
            fputs(";0%=0", out);
    }
    put_latency_us(out, &entry->latencies[FRD_LAT]);
    fprintf(out, ";%.0f;%.0f;%f%%;%f;%f", floor(kib->min), floor(kib->max),
            frd_fio_bandwidth_share(figures, entry), kib->mean, kib->deviation);
    if (version >= 5)
        fprintf(out, ";%" PRIu64 ";%.0f;%.0f;%f;%f;%" PRIu64, kib->count, floor(reads->min),
                floor(reads->max), reads->mean, reads->deviation, reads->count);
}

static void put_disk(FILE *out, const struct frd_fio_figures *figures)
{
    const struct frd_disk_counts *const traffic = &figures->total->traffic;
    const uint64_t counts[] = {traffic->reads,         traffic->writes,  traffic->merged_reads,
                               traffic->merged_writes, traffic->read_ms, traffic->write_ms,
                               traffic->queue_ms};

    put_text(out, figures->total->disk.whole_name);
    for (size_t i = 0; i < FRD_COUNT_OF(counts); i++)
        put_count(out, counts[i]);
    put_percent(out, 2, frd_fio_disk_percent(figures));
}

static void put_entry(FILE *out, const struct frd_fio_figures *figures,
                      const struct frd_fio_entry *entry, uint32_t version)
{
    static const struct frd_fio_entry nothing;
    const struct frd_job *const job = &figures->run->jobs[entry->job];
    const char *const description =
        figures->run->jobfile.sections[entry->job].values[FRD_KEY_DESCRIPTION].text;
    const struct frd_usage *const usage = &entry->usage;
    double percents[FRD_FIO_BAND_COUNT];

    fprintf(out, "%" PRIu32 ";" FRD_FIO_VERSION "%s", version,
            figures->is_simulated          ? "-SIMULATED"
            : figures->emulated[0] != '\0' ? "-EMULATED"
                                           : "");
    put_text(out, job->name);
    put_count(out, job->group);
    put_count(out, frd_fio_error(entry));
    put_direction(out, figures, entry, version);
    put_direction(out, figures, &nothing, version); /* writes */
    if (version >= 4)
        put_direction(out, figures, &nothing, version); /* trims */

    put_percent(out, 6, frd_fio_percent(usage->user_ns, entry->all_ns));
    put_percent(out, 6, frd_fio_percent(usage->system_ns, entry->all_ns));
    put_count(out, frd_known_sum(usage->voluntary_switches, usage->involuntary_switches));
    put_count(out, usage->major_faults);
    put_count(out, usage->minor_faults);
    for (size_t i = 0; i < FRD_FIO_DEPTH_COUNT; i++)
        put_percent(out, 1, frd_fio_depth_percent(entry, i));
    frd_fio_bands(entry, percents);
    for (size_t band = FRD_FIO_BOUND_COUNT; band < FRD_FIO_BAND_COUNT;
         band++) /* it has none in ns */
        put_percent(out, 2, percents[band] > 0 ? fmax(percents[band], 0.01) : 0);
    if (figures->has_disk)
        put_disk(out, figures);
    if (entry->counts_errors)
        fprintf(out, ";%" PRIu64 ";%d", entry->errors, entry->first_error);
    if (description != NULL)
        put_text(out, description);
    fputc('\n', out);
}

void frd_fio_terse_write(const struct frd_fio_figures *figures, uint32_t version, FILE *out)
{
    for (uint32_t i = 0; i < figures->count; i++)
        put_entry(out, figures, &figures->entries[i], version);
}
