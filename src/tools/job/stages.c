/* A job file's sections, stage after stage, and the result that covers them all. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/crc32.h"
#include "lib/run/run.h"

static void add_remarks(struct frd_result *all, const struct frd_result *job)
{
    const char *const name = job->spec.job.name;
    if (job->error.status != FRD_OK)
        frd_error_set(&all->error, job->error.status, "[%s] %s", name, job->error.message);
    for (enum frd_warning warning = 0; warning < FRD_WARN_COUNT; warning++)
        if (job->warnings.messages[warning][0] != '\0')
            frd_warn(&all->warnings, warning, "[%s] %s", name, job->warnings.messages[warning]);
}

static void begin_totals(struct frd_result *all, const struct frd_result *first)
{
    all->ran = true;
    all->disk = first->disk;
    all->engine = first->engine;
    all->region_bytes = all->prepare_ns = 0;
    all->resident_before = 0;
    frd_stats_init(&all->stats, first->stats.clock, first->stats.timed);
}

static void add_job(struct frd_result *all, const struct frd_result *job)
{
    struct frd_ring_modes *const ring = &all->engine.ring;

    frd_stats_merge(&all->stats, &job->stats);
    all->checksum = all->checksum == FRD_UNKNOWN || job->checksum == FRD_UNKNOWN
                        ? FRD_UNKNOWN
                        : frd_crc32_join((uint32_t)all->checksum, (uint32_t)job->checksum,
                                         job->stats.counts.bytes);
    all->work_sum = frd_known_sum(all->work_sum, job->work_sum);
    all->prepare_ns = frd_known_sum(all->prepare_ns, job->prepare_ns);

    const double cached_bytes = all->resident_before * (double)all->region_bytes +
                                job->resident_before * (double)job->region_bytes;
    all->region_bytes += frd_min(job->region_bytes, INT64_MAX - all->region_bytes);
    all->resident_before = cached_bytes / (double)all->region_bytes;

    if (job->engine.batch != all->engine.batch)
        all->engine.batch = FRD_UNKNOWN;
    ring->used = ring->used && job->engine.ring.used;
    ring->registered_buffers = ring->registered_buffers && job->engine.ring.registered_buffers;
    ring->registered_files = ring->registered_files && job->engine.ring.registered_files;

    memcpy(&all->clients[all->client_count], job->clients,
           job->client_count * sizeof job->clients[0]);
    all->client_count += job->client_count;
}

static void add_stage(struct frd_result *all, struct frd_result *const *jobs, uint32_t count)
{
    struct frd_usage usage = jobs[0]->usage;
    uint64_t longest_ns = 0;

    if (!all->ran)
        begin_totals(all, jobs[0]);
    for (uint32_t i = 0; i < count; i++) {
        add_job(all, jobs[i]);
        longest_ns = frd_max(longest_ns, jobs[i]->elapsed_ns);
        if (jobs[i]->usage.device_bytes == FRD_UNKNOWN)
            usage.device_bytes = FRD_UNKNOWN;
        if (count > 1) /* the kernel charges the process, not the job */
            jobs[i]->usage = FRD_USAGE_UNKNOWN;
    }
    all->elapsed_ns += longest_ns;
    all->usage = (struct frd_usage){
        .user_ns = frd_known_sum(all->usage.user_ns, usage.user_ns),
        .system_ns = frd_known_sum(all->usage.system_ns, usage.system_ns),
        .voluntary_switches =
            frd_known_sum(all->usage.voluntary_switches, usage.voluntary_switches),
        .involuntary_switches =
            frd_known_sum(all->usage.involuntary_switches, usage.involuntary_switches),
        .device_bytes = frd_known_sum(all->usage.device_bytes, usage.device_bytes),
    };
}

/* A fault in the last section must not wait for the first to finish. */
static void dry_run(struct frd_result *all, const struct frd_spec *sections, uint32_t count)
{
    for (; all->job_count < count; all->job_count++) {
        const struct frd_spec *const spec = &sections[all->job_count];
        struct frd_result *const job = all->jobs[all->job_count] =
            frd_result_new(spec, spec->run.clients);
        if (job == NULL) {
            frd_error_set(&all->error, FRD_IMPOSSIBLE, "out of memory");
            return;
        }
        if (!frd_dry_run(job) || all->spec.dry_run)
            add_remarks(all, job);
    }
}

static void run_stage(struct frd_result *all, const struct frd_spec *sections, uint32_t first,
                      uint32_t count, const struct frd_watch *watch)
{
    struct frd_result **const jobs = &all->jobs[first];
    for (uint32_t i = 0; i < count; i++)
        jobs[i]->spec = sections[first + i]; /* as it was before it was checked */

    frd_run_concurrent(jobs, count, watch);
    for (uint32_t i = 0; i < count; i++)
        add_remarks(all, jobs[i]);
    if (jobs[0]->ran)
        add_stage(all, jobs, count);
}

struct frd_result *frd_run_jobs(const struct frd_spec *whole, const struct frd_spec *sections,
                                uint32_t count, const struct frd_watch *watch)
{
    uint32_t clients = 0;
    for (uint32_t i = 0; i < count; i++)
        clients += sections[i].run.clients;
    struct frd_result *const all = frd_result_new(whole, clients);
    if (all == NULL)
        return NULL;
    all->error = whole->error;
    all->jobs = frd_allocate(count + 1, sizeof(struct frd_result *), &all->error);
    if (all->error.status == FRD_OK)
        dry_run(all, sections, count);

    for (uint32_t first = 0, end = 0;
         first < count && all->error.status == FRD_OK && !whole->dry_run; first = end) {
        while (end < count && sections[end].job.stage == sections[first].job.stage)
            end++;
        run_stage(all, sections, first, end - first, watch);
    }
    return all;
}
