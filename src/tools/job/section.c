#include "tools/job/section.h"

#include <math.h>
#include <string.h>

#include "cli/memory.h"
#include "lib/client/client.h"
#include "lib/config/options.h"
#include "lib/os/pagecache.h"
#include "lib/workload/distinct.h"
#include "tools/job/files.h"
#include "tools/job/walk.h"

const char frd_left_to_job[] = "the job's";

static const struct frd_job *job_of(const struct frd_plan *plan)
{
    return plan->workload.source;
}

/* All that one client holds, in one allocation. The files' block maps follow it. */
struct client_state {
    struct frd_job_walk walk; /* first, since the pattern takes the whole for this */
    struct frd_flow_member flow;
    struct frd_file_walk files[];
};

/* ---- Planning ---- */

/* Over one client's files. */
struct extent_of_job {
    uint64_t amount_bytes, blocks, map_bytes, widest_bytes;
};

static struct extent_of_job measure_client(const struct frd_plan *plan, uint32_t client)
{
    const struct frd_job_shape *const shape = &job_of(plan)->shape;
    struct extent_of_job all = {0};
    uint64_t region_bytes = 0;

    for (uint32_t file = 0; file < shape->file_count; file++) {
        const struct frd_file_walk walk = frd_job_file_walk(plan, client, file);
        region_bytes += frd_min(walk.region.size_bytes, INT64_MAX - region_bytes);
        all.blocks += frd_min(walk.blocks, INT64_MAX - all.blocks);
        all.map_bytes += frd_min(frd_file_walk_map_bytes(&walk), FRD_TIB);
        all.widest_bytes = frd_max(all.widest_bytes, walk.reach_bytes);
    }
    all.amount_bytes = frd_job_amount_bytes(shape, region_bytes);
    return all;
}

/* It gives no access until open_client has given it a walk. */
static struct frd_pattern pattern_for(const struct frd_plan *plan, uint32_t client)
{
    const struct frd_job *const job = job_of(plan);
    const struct extent_of_job all = measure_client(plan, client);
    const struct frd_layout layout = {
        .region = {frd_target_of(&plan->targets, client)->region.offset, all.widest_bytes},
        .size = job->shape.sizes,
        .blocks = all.blocks,
    };
    const uint64_t most = frd_min(frd_divide_up(all.amount_bytes, job->shape.sizes.min_bytes),
                                  job->shape.read_limit > 0 ? job->shape.read_limit : UINT64_MAX);
    const uint64_t seed = frd_seed_for(frd_plan_client_seed(plan, client), job->number);

    return frd_pattern_of(&frd_pattern_job, layout, job->shape.time_based ? UINT64_MAX : most, 1,
                          seed);
}

static bool check_maps(const struct frd_plan *plan, struct frd_warnings *warnings,
                       struct frd_error *error)
{
    (void)warnings;
    uint64_t bytes = 0;
    for (uint32_t client = 0; client < plan->spec->run.clients; client++)
        bytes += measure_client(plan, client).map_bytes;
    return bytes <= FRD_MEMORY_LIMIT_BYTES ||
           FRD_FAIL(error, FRD_INVALID,
                    "the map of blocks read needs %s of memory, and the limit is %s; set "
                    "norandommap, or lower size",
                    frd_show_bytes(bytes).text, frd_show_bytes(FRD_MEMORY_LIMIT_BYTES).text);
}

/* ---- Running ---- */

static bool open_client(const struct frd_plan *plan, struct frd_client *client)
{
    const struct frd_job *const job = job_of(plan);
    struct frd_io *const io = &client->stream.io;
    const struct extent_of_job all = measure_client(plan, io->client);
    const uint32_t file_count = job->shape.file_count;
    struct client_state *const state = client->pattern.state =
        frd_new(1, sizeof *state + file_count * sizeof state->files[0] + all.map_bytes);

    uint64_t *map = (uint64_t *)(state->files + file_count);
    for (uint32_t file = 0; file < file_count; file++) {
        state->files[file] = frd_job_file_walk(plan, io->client, file);
        state->files[file].taken = all.map_bytes > 0 ? map : NULL;
        map += frd_file_walk_map_bytes(&state->files[file]) / sizeof *map;
    }
    state->walk = (struct frd_job_walk){&job->shape, state->files, all.amount_bytes,
                                        plan->spec->pattern.loops,
                                        .wraps = job->shape.time_based && !job->evicts_again};
    frd_job_rewind(&client->pattern);

    if (job->flow != NULL)
        frd_flow_join(&state->flow, job->flow, job->flow_weight, &client->stream);
    if (job->observers != NULL)
        frd_observer_attach(&job->observers[io->client], client);
    const int cause = job->shared_cpus.count > 0 ? frd_thread_confine(&job->shared_cpus) : 0;
    return cause == 0 || FRD_FAIL(&io->error, FRD_IMPOSSIBLE, "cpus_allowed: %s", strerror(cause));
}

static bool invalidate(struct frd_client *client, uint32_t file, struct frd_region region)
{
    struct frd_io *const io = &client->stream.io;
    const uint64_t start_ns = frd_monotonic_ns();
    int cause = frd_fd_cache_unpin_pages(&client->fd_cache, file);
    if (cause == 0)
        cause = frd_pagecache_drop_region(&io->files[file], region);

    io->stats.counts.invalidate_ns += frd_monotonic_ns() - start_ns;
    io->stats.counts.invalidations++;
    return cause == 0 ||
           FRD_FAIL(&io->error, FRD_FAILED, "%s: cannot invalidate it: %s; set invalidate=0",
                    io->files[file].path, strerror(cause));
}

/* Before each pass, fio opens each file again and evicts its region, both on the clock. */
static bool begin_pass(const struct frd_plan *plan, struct frd_client *client, bool is_first)
{
    const struct frd_job *const job = job_of(plan);
    const struct client_state *const state = client->pattern.state;
    struct frd_io *const io = &client->stream.io;

    if (is_first && job->observers != NULL)
        frd_observer_begin(&job->observers[io->client]);
    if (!is_first && !frd_job_next_pass(&client->pattern))
        return false;
    if (frd_backend_has(io->backend, FRD_NO_PAGE_CACHE))
        return true;

    /* fio keeps the descriptor when a timed job wraps round, and a ring keeps a registered one. */
    const bool reopens = !is_first && !job->shape.time_based && !io->ring.registered_files;
    const bool evicts = is_first ? job->invalidate : job->evicts_again;
    for (uint32_t file = 0; file < job->shape.file_count && (reopens || evicts); file++) {
        if ((io->fd_cache != NULL && !frd_fd_cache_hold(io->fd_cache, file, &io->error)) ||
            (reopens && !frd_fd_cache_reopen(&client->fd_cache, file, &io->error)) ||
            (evicts && !invalidate(client, file, state->files[file].region)))
            return false;
        if (io->fd_cache != NULL)
            frd_fd_cache_release(io->fd_cache, file);
    }
    return true;
}

static void end_client(const struct frd_plan *plan, struct frd_client *client)
{
    frd_flow_leave(&((struct client_state *)client->pattern.state)->flow);
    if (job_of(plan)->observers != NULL)
        frd_observer_end(&job_of(plan)->observers[client->stream.io.client]);
}

/* ---- Afterwards ---- */

/* fio checks this each second, so a shorter job passes. */
static void check_least_rate(const struct frd_client *client, uint64_t done, uint64_t least,
                             const char *unit, struct frd_error *error)
{
    const double rate =
        (double)done * (double)FRD_SECOND_NS / (double)frd_max(client->elapsed_ns, 1);
    if (client->elapsed_ns >= FRD_SECOND_NS && rate < (double)least)
        frd_error_set(error, FRD_FAILED, "a client made %s %s a second, and the job's least is %s",
                      frd_show_count((uint64_t)rate).text, unit, frd_show_count(least).text);
}

static void diagnose(const struct frd_plan *plan, const struct frd_client *clients,
                     struct frd_result *result)
{
    const struct frd_job *const job = job_of(plan);

    for (const struct frd_client *client = clients; client < clients + plan->spec->run.clients;
         client++) {
        const struct frd_counts *const counts = &client->stream.io.stats.counts;
        /* One that a failure beside it stopped must not hide that failure. */
        const bool ended = client->stream.exhausted || plan->spec->run.stops_others;
        if (ended && client->ramp_end_ns < plan->spec->run.ramp_ns)
            frd_error_set(&result->error, FRD_IMPOSSIBLE,
                          "the job ended within its ramp_time, so these figures are of the ramp; "
                          "read more, shorten the ramp, or set time_based and a runtime");
        check_least_rate(client, counts->bytes, job->least_bytes_per_second, "bytes",
                         &result->error);
        check_least_rate(client, counts->accesses, job->least_reads_per_second, "reads",
                         &result->error);
    }
}

/* Goes through a client's first pass again, or as much of it as ran. Returns its accesses. */
static uint64_t count_first_pass(struct frd_distinct_counter *counter, struct frd_client *client,
                                 bool own_files, uint64_t grain_bytes)
{
    struct frd_job_walk *const walk = client->pattern.state;
    const uint64_t bytes = walk->budget.done;
    const uint64_t file =
        own_files ? (uint64_t)client->stream.io.client * walk->shape->file_count : 0;
    struct frd_extent accesses[FRD_DISTINCT_BATCH];
    uint64_t seen = 0;

    walk->wraps = false;
    frd_job_rewind(&client->pattern);
    for (size_t count = 1; count > 0 && walk->budget.done < bytes; seen += count) {
        const uint64_t left =
            frd_min(client->stream.io.stats.counts.accesses - seen, FRD_COUNT_OF(accesses));
        count = left > 0 ? frd_pattern_fill(&client->pattern, accesses, left) : 0;
        frd_distinct_add(counter, accesses, count, file, grain_bytes);
    }
    return seen;
}

static double distinct_grains(const struct frd_plan *plan, struct frd_client *clients,
                              const struct frd_result *result, uint64_t grain_bytes)
{
    const bool own_files = frd_job_has_own_files(job_of(plan));
    struct frd_distinct_counter counter = {0};

    for (uint32_t i = 0; i < result->client_count; i++)
        count_first_pass(&counter, &clients[i], own_files, grain_bytes);
    return frd_distinct_count(&counter);
}

/* Each eviction makes old data new again. */
static double distinct_bytes(const struct frd_plan *plan, struct frd_client *clients,
                             const struct frd_result *result)
{
    const struct frd_job *const job = job_of(plan);
    const struct frd_spec *const spec = plan->spec;
    const struct frd_counts *const counts = &result->stats.counts;
    const bool own_files = frd_job_has_own_files(job);
    struct frd_distinct_counter counter = {0};
    uint64_t seen = 0;

    uint64_t all_bytes = 0; /* with those of the ramp */

    for (uint32_t i = 0; i < spec->run.clients; i++) {
        if (clients[i].ramp_end_ns > 0)
            all_bytes += ((const struct frd_job_walk *)clients[i].pattern.state)->budget.done;
        seen += count_first_pass(&counter, &clients[i], own_files, FRD_SMALLEST_PAGE_BYTES);
    }
    if (seen == 0)
        return 0;

    const double mean_bytes = (double)counts->bytes / (double)counts->accesses;
    const double fetch_bytes = fmax(mean_bytes, FRD_SMALLEST_PAGE_BYTES);
    const double passes = job->evicts_again ? (double)counts->accesses / (double)seen : 1;
    double fetches = frd_distinct_count(&counter) * passes;

    /* Random reads that come after a ramp find what the ramp has cached, unless it was evicted
     * since. */
    if (job->shape.order >= FRD_JOB_UNIFORM && counts->invalidations == 0 &&
        all_bytes > counts->bytes)
        fetches *= exp(-(double)(all_bytes - counts->bytes) / (double)result->cache.region_bytes);
    /* Clients that share a region evict it under one another, so only the device can tell. */
    if (job->invalidate && spec->run.clients > 1 && plan->targets.for_each == 0 &&
        result->usage.device_bytes != FRD_UNKNOWN)
        fetches = fmax(fetches, (double)result->usage.device_bytes / fetch_bytes);
    /* A scan's small reads share pages too, but that is no repeat. */
    return fetches * (job->shape.order == FRD_JOB_SEQUENTIAL ? fetch_bytes : mean_bytes);
}

static const char *repeats_remedy(const struct frd_plan *plan, bool is_shared)
{
    if (is_shared)
        return "sections that run at once read the same data; give each its own file or offset, or "
               "add stonewall";
    if (plan->spec->run.ramp_ns > 0)
        return "what is read in ramp_time stays cached, and size is also the region: raise it, or "
               "shorten the ramp";
    if (plan->spec->run.clients > 1 && plan->targets.for_each == 0)
        return "size is also the region, which all of numjobs share: raise it and limit the amount "
               "with io_size, or set offset_increment";
    return "size is also the region: raise it, and limit the amount with io_size";
}

void frd_job_options_write(const struct frd_job_options *options, const char *filename,
                           struct frd_json *json)
{
    frd_json_bool(json, "dry_run", options->dry_run);
    frd_json_fact(json, "filename", filename != NULL ? filename : "");
    if (options->sections[1] == NULL) {
        frd_json_fact(json, "section", options->sections[0] != NULL ? options->sections[0] : "");
        return;
    }
    frd_json_open(json, "section", '[');
    for (const char *const *name = options->sections; *name != NULL; name++)
        frd_json_string(json, NULL, *name);
    frd_json_close(json, ']');
}

/* For the heading of a schedule. The record covers all the sections: see record.c. */
static void write_params(const void *source, const struct frd_spec *spec, struct frd_json *json)
{
    frd_options_write(spec, json);
    frd_job_options_write(((const struct frd_job *)source)->options, spec->target.file, json);
}

struct frd_workload frd_job_workload(const struct frd_job *job)
{
    static const char *const options[] = {"block-size", "offset", "size", "loops", NULL};
    static const struct frd_workload_type type = {
        .evicts = true,
        .options = options,
        .open = frd_job_open_files,
        .pattern = pattern_for,
        .check = check_maps,
        .open_client = open_client,
        .begin_pass = begin_pass,
        .end_client = end_client,
        .diagnose = diagnose,
        .distinct_bytes = distinct_bytes,
        .distinct_grains = distinct_grains,
        .repeats_remedy = repeats_remedy,
        .write_params = write_params,
    };
    return job->log != NULL ? (struct frd_workload){&job->log->type, job->log}
                            : (struct frd_workload){&type, job};
}
