/* The figures that fio reports of a run, in no format yet. */
#ifndef FRD_TOOLS_JOB_FIO_FIGURES_H
#define FRD_TOOLS_JOB_FIO_FIGURES_H

#include "tools/job/run.h"

enum {
    FRD_FIO_PERCENTILE_LIMIT = 20,
    FRD_FIO_BOUND_COUNT = 10, /* for each unit of time */
    FRD_FIO_UNIT_COUNT = 3,   /* ns, us and ms. The last has two more bands: 2000, and above */
    FRD_FIO_BAND_COUNT = FRD_FIO_UNIT_COUNT * FRD_FIO_BOUND_COUNT + 2,
};

/* All are 0 if the count is. */
struct frd_fio_moments {
    double min, max, mean, deviation;
    uint64_t count;
};

/* What fio calls a job: a client, or with group_reporting all those of a group. */
struct frd_fio_entry {
    uint32_t job; /* the first of its sections */
    uint32_t clients;
    bool was_cut_short;
    int first_error;    /* of a read */
    bool counts_errors; /* it has continue_on_error */
    uint64_t bytes, reads, short_reads, errors;
    uint64_t started_ns;         /* by the wall clock */
    uint64_t longest_ns, all_ns; /* of its clients' times */
    struct frd_usage usage;
    struct frd_spread latencies[FRD_FIO_LATENCY_COUNT];
    struct frd_fio_moments rates[FRD_FIO_RATE_COUNT]; /* as in fio, the sums of its clients' */
    uint64_t depths[FRD_FIO_DEPTH_COUNT];
};

struct frd_fio_figures {
    const struct frd_job_run *run;
    /* NULL while the run goes on. Then its results have no counts, and usage is unknown. */
    const struct frd_result *total;
    struct frd_fio_entry *entries; /* for the caller to free */
    uint32_t count;
    bool has_disk;
    bool is_simulated;
    const char *emulated; /* the disk's figures, or "" */
    uint64_t now_ns;
    char date[32];
};

/* Any thread may gather them before the run has ended. */
struct frd_fio_figures frd_fio_gather(const struct frd_job_run *run, bool has_ended);

static inline double frd_fio_per_second(uint64_t amount, uint64_t time_ns)
{
    return (double)amount * (double)FRD_SECOND_NS / (double)frd_max(time_ns, 1);
}

/* The errno of the first read that failed, or 1 for any other failure. */
static inline uint32_t frd_fio_error(const struct frd_fio_entry *entry)
{
    return entry->first_error != 0 ? (uint32_t)entry->first_error : entry->was_cut_short;
}

/* NAN for a part that is unknown. */
double frd_fio_percent(uint64_t part, uint64_t whole);

extern const char *const frd_fio_depth_names[FRD_FIO_DEPTH_COUNT];
/* As in fio, it is at least 0.1 unless it is 0. */
double frd_fio_depth_percent(const struct frd_fio_entry *entry, size_t depth);

struct frd_fio_moments frd_fio_latency(const struct frd_spread *spread);

struct frd_fio_percentiles {
    double percents[FRD_FIO_PERCENTILE_LIMIT];
    uint64_t values_ns[FRD_FIO_PERCENTILE_LIMIT];
    size_t count; /* 0 if the job does not ask for this latency's */
};

struct frd_fio_percentiles frd_fio_percentiles(const struct frd_fio_figures *figures,
                                               const struct frd_fio_entry *entry,
                                               enum frd_fio_latency latency);

/* Refuses a percentile_list that cannot be read. */
bool frd_fio_check_percentiles(const struct frd_section *section, struct frd_error *error);

/* The percentage of reads whose clat is below each band's bound, and not below the one before. */
void frd_fio_bands(const struct frd_fio_entry *entry, double percents[FRD_FIO_BAND_COUNT]);
size_t frd_fio_band_unit(size_t band);
const char *frd_fio_band_name(size_t band);

/* Of the entries that share a reporting group with this one. */
struct frd_fio_group {
    uint64_t bytes, shortest_ns, longest_ns;
    double least_bytes_per_second, most_bytes_per_second;
};

struct frd_fio_group frd_fio_group_of(const struct frd_fio_figures *figures,
                                      const struct frd_fio_entry *entry);

/* The entry's mean bandwidth, as a percentage of its group's. */
double frd_fio_bandwidth_share(const struct frd_fio_figures *figures,
                               const struct frd_fio_entry *entry);

double frd_fio_disk_percent(const struct frd_fio_figures *figures);

#endif
