#include "tools/job/fio/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/memory.h"

#define USUAL_PERCENTILES "1:5:10:20:30:40:50:60:70:80:90:95:99:99.5:99.9:99.95:99.99"

/* ---- Adding up ---- */

static double deviation(double squares, uint64_t count)
{
    return count > 1 ? sqrt(fmax(squares, 0) / (double)(count - 1)) : 0;
}

/* Only whole windows count. One in which no read ended has a rate of 0. */
static void add_samples(struct frd_fio_moments *all, const struct frd_log *samples,
                        uint64_t elapsed_ns, bool of_bytes)
{
    const uint64_t count = elapsed_ns / samples->width_ns;
    const double scale =
        (double)FRD_SECOND_NS / (double)samples->width_ns / (of_bytes ? (double)FRD_KIB : 1);
    double least = INFINITY, most = 0, sum = 0, squares = 0;
    size_t seen = 0;
    if (count == 0)
        return;

    for (; seen < samples->count && samples->entries[seen].end_ns <= elapsed_ns; seen++) {
        const double rate = scale * (double)(of_bytes ? samples->entries[seen].bytes
                                                      : samples->entries[seen].reads);
        least = fmin(least, rate);
        most = fmax(most, rate);
        sum += rate;
        squares += rate * rate;
    }
    all->min += seen < count ? 0 : least;
    all->max += most;
    all->mean += sum / (double)count;
    squares = fmax(squares - sum * sum / (double)count, 0) +
              all->deviation * all->deviation * (double)(frd_max(all->count, 1) - 1);
    all->count += count;
    all->deviation = deviation(squares, all->count);
}

static void add_usage(struct frd_usage *usage, const struct frd_usage *more)
{
    usage->user_ns = frd_known_sum(usage->user_ns, more->user_ns);
    usage->system_ns = frd_known_sum(usage->system_ns, more->system_ns);
    usage->voluntary_switches = frd_known_sum(usage->voluntary_switches, more->voluntary_switches);
    usage->involuntary_switches =
        frd_known_sum(usage->involuntary_switches, more->involuntary_switches);
    usage->major_faults = frd_known_sum(usage->major_faults, more->major_faults);
    usage->minor_faults = frd_known_sum(usage->minor_faults, more->minor_faults);
}

static void add_client(struct frd_fio_entry *entry, const struct frd_client_result *client,
                       const struct frd_observer *observer)
{
    entry->clients++;
    entry->bytes += client->bytes;
    entry->reads += client->accesses;
    entry->errors += observer->errors;
    if (entry->first_error == 0)
        entry->first_error = observer->first_error;
    entry->started_ns = frd_min(entry->started_ns, observer->started_ns);
    entry->longest_ns = frd_max(entry->longest_ns, client->elapsed_ns);
    entry->all_ns += client->elapsed_ns;
    for (size_t i = 0; i < FRD_FIO_LATENCY_COUNT; i++) {
        frd_histogram_merge(&entry->latencies[i].histogram, &observer->latencies[i].histogram);
        entry->latencies[i].squares_ns2 += observer->latencies[i].squares_ns2;
    }
    for (size_t i = 0; i < FRD_FIO_RATE_COUNT; i++)
        add_samples(&entry->rates[i], &observer->samples[observer->samples[i].is_kept ? i : 0],
                    client->elapsed_ns, i == FRD_RATE_KIB);
    for (size_t i = 0; i < FRD_FIO_DEPTH_COUNT; i++)
        entry->depths[i] += observer->depths[i];
}

/* The one that the job's next client belongs to. */
static struct frd_fio_entry *entry_for(struct frd_fio_figures *figures, uint32_t job)
{
    const struct frd_job *const jobs = figures->run->jobs;
    if (figures->count > 0 && jobs[job].group_reporting &&
        jobs[job].group == jobs[figures->entries[figures->count - 1].job].group)
        return &figures->entries[figures->count - 1];

    struct frd_fio_entry *const entry = &FRD_APPEND(figures->entries, figures->count);
    memset(entry, 0, sizeof *entry);
    entry->job = job;
    entry->counts_errors =
        figures->run->jobfile.sections[job].values[FRD_KEY_CONTINUE_ON_ERROR].number >
        FRD_TOLERATE_0;
    entry->started_ns = UINT64_MAX;
    if (figures->total == NULL || frd_backend_has(jobs[job].spec.io.backend, FRD_VIRTUAL_TIME))
        entry->usage = FRD_USAGE_UNKNOWN;
    for (size_t i = 0; i < FRD_FIO_LATENCY_COUNT; i++)
        frd_histogram_init(&entry->latencies[i].histogram);
    return entry;
}

/* A failure stops all that runs beside it. */
static bool was_cut_short(const struct frd_job_run *run, const struct frd_job *job)
{
    for (uint32_t i = 0; i < run->result_count; i++)
        if (run->jobs[i].stage == job->stage && run->results[i]->error.status != FRD_OK)
            return true;
    return false;
}

static void add_ended_job(struct frd_fio_figures *figures, uint32_t index)
{
    const struct frd_job *const job = &figures->run->jobs[index];
    const struct frd_result *const result = figures->run->results[index];

    for (uint32_t client = 0; result->ran && client < result->client_count; client++) {
        struct frd_fio_entry *const entry = entry_for(figures, index);
        add_client(entry, &result->clients[client], &job->observers[client]);
        add_usage(&entry->usage, &job->observers[client].usage);
        entry->short_reads += job->observers[client].short_reads;
        entry->was_cut_short = was_cut_short(figures->run, job);
    }
}

static void add_running_job(struct frd_fio_figures *figures, uint32_t index)
{
    const struct frd_job *const job = &figures->run->jobs[index];

    for (uint32_t client = 0; client < job->spec.run.clients; client++) {
        struct frd_observer *const observer = &job->observers[client];
        pthread_mutex_lock(&observer->lock);
        if (observer->so_far.accesses > 0)
            add_client(entry_for(figures, index), &observer->so_far, observer);
        pthread_mutex_unlock(&observer->lock);
    }
}

struct frd_fio_figures frd_fio_gather(const struct frd_job_run *run, bool has_ended)
{
    struct frd_fio_figures figures = {
        run, has_ended ? run->total : NULL,
        .is_simulated = frd_backend_has(run->jobs[0].spec.io.backend, FRD_VIRTUAL_TIME),
        .emulated = "", .now_ns = frd_wall_clock_ns()};
    const time_t now = (time_t)(figures.now_ns / FRD_SECOND_NS);
    struct tm local;

    strftime(figures.date, sizeof figures.date, "%a %b %e %H:%M:%S %Y", localtime_r(&now, &local));
    for (uint32_t i = 0; i < run->job_count; i++) {
        const struct frd_job_value *const values = run->jobfile.sections[i].values;
        if (values[FRD_KEY_STATS].number)
            (has_ended ? add_ended_job : add_running_job)(&figures, i);
        if (figures.count > 0 && figures.emulated[0] == '\0')
            figures.emulated = run->results[figures.entries[figures.count - 1].job]->disk.emulated;
        figures.has_disk |=
            has_ended && run->total->traffic.is_known && values[FRD_KEY_DISK_UTIL].number;
    }
    return figures;
}

/* ---- What follows from an entry ---- */

double frd_fio_percent(uint64_t part, uint64_t whole)
{
    return part == FRD_UNKNOWN ? (double)NAN : 100 * (double)part / (double)frd_max(whole, 1);
}

const char *const frd_fio_depth_names[] = {"1", "2", "4", "8", "16", "32", ">=64"};

double frd_fio_depth_percent(const struct frd_fio_entry *entry, size_t depth)
{
    uint64_t reads = 0;
    for (size_t i = 0; i < FRD_FIO_DEPTH_COUNT; i++)
        reads += entry->depths[i];
    return entry->depths[depth] > 0 ? fmax(frd_fio_percent(entry->depths[depth], reads), 0.1) : 0;
}

struct frd_fio_moments frd_fio_latency(const struct frd_spread *spread)
{
    const struct frd_histogram *const histogram = &spread->histogram;
    const uint64_t count = frd_histogram_count(histogram);
    const double mean_ns = (double)histogram->sum_ns / (double)frd_max(count, 1);

    return (struct frd_fio_moments){
        count > 0 ? (double)histogram->min_ns : 0, (double)histogram->max_ns, mean_ns,
        deviation(spread->squares_ns2 - mean_ns * (double)histogram->sum_ns, count), count};
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Returns how many, or 0 if the list is not one of percentages. */
static size_t read_percentiles(const struct frd_section *section,
                               double percents[FRD_FIO_PERCENTILE_LIMIT])
{
    const char *text = frd_section_text(section, FRD_KEY_PERCENTILE_LIST, USUAL_PERCENTILES);

    for (size_t count = 0; count < FRD_FIO_PERCENTILE_LIMIT; count++) {
        char *end;
        percents[count] = strtod(text, &end);
        if (!(percents[count] > 0 && percents[count] <= 100) || (*end != ':' && *end != '\0'))
            return 0;
        if (*end == '\0')
            return count + 1;
        text = end + 1;
    }
    return 0;
}

bool frd_fio_check_percentiles(const struct frd_section *section, struct frd_error *error)
{
    double percents[FRD_FIO_PERCENTILE_LIMIT];
    if (read_percentiles(section, percents) == 0)
        frd_place_refuse(section->values[FRD_KEY_PERCENTILE_LIST].place, error,
                         "percentile_list takes up to %d percentages, such as 50:99:99.9",
                         FRD_FIO_PERCENTILE_LIMIT);
    return error->status == FRD_OK;
}

struct frd_fio_percentiles frd_fio_percentiles(const struct frd_fio_figures *figures,
                                               const struct frd_fio_entry *entry,
                                               enum frd_fio_latency latency)
{
    static const enum frd_key switches[] = {FRD_KEY_SLAT_PERCENTILES, FRD_KEY_CLAT_PERCENTILES,
                                            FRD_KEY_LAT_PERCENTILES};
    const struct frd_section *const section = &figures->run->jobfile.sections[entry->job];
    const struct frd_histogram *const histogram = &entry->latencies[latency].histogram;
    const uint64_t reads = frd_histogram_count(histogram);
    struct frd_fio_percentiles found = {0};
    double percents[FRD_FIO_PERCENTILE_LIMIT];
    const size_t count = reads > 0 && section->values[switches[latency]].number
                             ? read_percentiles(section, percents)
                             : 0;

    qsort(percents, count, sizeof *percents, ascending);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && percents[i] == percents[i - 1])
            continue;
        const uint64_t rank = (uint64_t)ceil(percents[i] * (double)reads / 100);
        found.percents[found.count] = percents[i];
        found.values_ns[found.count++] =
            frd_histogram_rank_ns(histogram, frd_min(frd_max(rank, 1), reads));
    }
    return found;
}

size_t frd_fio_band_unit(size_t band)
{
    return frd_min(band / FRD_FIO_BOUND_COUNT, FRD_FIO_UNIT_COUNT - 1);
}

const char *frd_fio_band_name(size_t band)
{
    static const char *const names[] = {"2",   "4",   "10",  "20",   "50",   "100",
                                        "250", "500", "750", "1000", "2000", ">=2000"};
    return names[band - frd_fio_band_unit(band) * FRD_FIO_BOUND_COUNT];
}

void frd_fio_bands(const struct frd_fio_entry *entry, double percents[FRD_FIO_BAND_COUNT])
{
    static const uint64_t units_ns[] = {1, FRD_MICROSECOND_NS, FRD_MILLISECOND_NS};
    const struct frd_histogram *const clat = &entry->latencies[FRD_CLAT].histogram;
    const uint64_t count = frd_histogram_count(clat);
    uint64_t seen = 0;

    for (size_t band = 0, bucket = 0; band + 1 < FRD_FIO_BAND_COUNT; band++) {
        const uint64_t bound_ns =
            strtoull(frd_fio_band_name(band), NULL, 10) * units_ns[frd_fio_band_unit(band)];
        uint64_t below = 0;
        /* A bucket goes by its middle. */
        for (; frd_bucket_floor_ns(bucket) + frd_bucket_floor_ns(bucket + 1) < 2 * bound_ns;
             bucket++)
            below += frd_histogram_count_in(clat, bucket);
        seen += below;
        percents[band] = frd_fio_percent(below, count);
    }
    percents[FRD_FIO_BAND_COUNT - 1] = frd_fio_percent(count - seen, count);
}

struct frd_fio_group frd_fio_group_of(const struct frd_fio_figures *figures,
                                      const struct frd_fio_entry *entry)
{
    const struct frd_job *const jobs = figures->run->jobs;
    struct frd_fio_group group = {.shortest_ns = UINT64_MAX, .least_bytes_per_second = INFINITY};

    for (const struct frd_fio_entry *at = figures->entries; at < figures->entries + figures->count;
         at++) {
        if (jobs[at->job].group != jobs[entry->job].group)
            continue;
        const double rate = frd_fio_per_second(at->bytes, at->longest_ns);
        group.bytes += at->bytes;
        group.shortest_ns = frd_min(group.shortest_ns, at->longest_ns);
        group.longest_ns = frd_max(group.longest_ns, at->longest_ns);
        group.least_bytes_per_second = fmin(group.least_bytes_per_second, rate);
        group.most_bytes_per_second = fmax(group.most_bytes_per_second, rate);
    }
    return group;
}

double frd_fio_bandwidth_share(const struct frd_fio_figures *figures,
                               const struct frd_fio_entry *entry)
{
    const struct frd_fio_group group = frd_fio_group_of(figures, entry);
    const double mean = entry->rates[FRD_RATE_KIB].mean * FRD_KIB;
    return mean > 0 ? fmin(100 * mean / frd_fio_per_second(group.bytes, group.longest_ns), 100) : 0;
}

double frd_fio_disk_percent(const struct frd_fio_figures *figures)
{
    return fmin(frd_fio_percent(figures->total->traffic.busy_ms * FRD_MILLISECOND_NS,
                                figures->total->elapsed_ns),
                100);
}
