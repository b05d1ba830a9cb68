#include "tools/job/section.h"

#include <math.h>
#include <string.h>

#include "lib/config/options.h"
#include "lib/os/pagecache.h"
#include "lib/run/client.h"
#include "lib/run/distinct.h"

const char frd_left_to_job[] = "the job's";

static const struct frd_job *job_of(const struct frd_plan *plan)
{
    return plan->workload.source;
}

static struct frd_job_walk walk_of(const struct frd_plan *plan, uint32_t client)
{
    return frd_job_walk_of(&job_of(plan)->shape,
                           frd_target_of(&plan->targets, client)->facts.size_bytes, client,
                           plan->spec->pattern.loops);
}

/* ---- Planning ---- */

/* Sets the target's region to all that the client will read, or refuses it. */
static bool choose_region(struct frd_plan *plan, uint32_t client, struct frd_error *error)
{
    struct frd_target *const target = &plan->targets.each[client];
    const uint64_t file_bytes = target->facts.size_bytes;
    const uint32_t least = job_of(plan)->shape.sizes.min_bytes;
    const struct frd_job_walk walk = walk_of(plan, client);
    const struct frd_region region = walk.region;

    if (region.offset >= file_bytes || region.size_bytes > file_bytes - region.offset)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: has %s bytes, too few for a region of %s at offset %s, and foreread "
                        "never extends a file; lower size or offset, or use 'foreread mkfile'",
                        target->file.path, frd_show_count(file_bytes).text,
                        frd_show_count(region.size_bytes).text, frd_show_count(region.offset).text);
    if (walk.blocks == 0 || walk.amount_bytes == 0)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: %s bytes are less than one block of %s; raise size, or lower bs",
                        target->file.path,
                        frd_show_count(frd_min(region.size_bytes, walk.amount_bytes)).text,
                        frd_show_count(least).text);
    target->region = (struct frd_region){region.offset, walk.reach_bytes};
    return true;
}

/* A job that reads nothing needs its file only to learn the size. */
static bool open_file(const struct frd_plan *plan, struct frd_target *target, const char *path,
                      struct frd_error *error)
{
    const struct frd_job_shape *const shape = &job_of(plan)->shape;
    const bool has_own_size = plan->spec->target.size_bytes > 0 && !shape->offset.is_percent &&
                              !shape->increment.is_percent;

    if (access(path, F_OK) == 0 || errno != ENOENT)
        return frd_target_open(target, path, error);
    if (!has_own_size || !frd_backend_has(plan->spec->io.backend, FRD_NO_DATA))
        return FRD_FAIL_CODED(error, FRD_INVALID, FRD_ERROR_MISSING_FILE,
                              "%s: no such file, and foreread never creates one; make it with "
                              "'foreread mkfile', or name another with --filename",
                              path);

    target->is_virtual = true;
    target->facts.size_bytes = INT64_MAX;
    target->file.path = target->path = strdup(path);
    return target->path != NULL || FRD_FAIL(error, FRD_IMPOSSIBLE, "out of memory");
}

static bool open_targets(struct frd_plan *plan, struct frd_error *error)
{
    const struct frd_spec *const spec = plan->spec;
    const bool needs_alignment = spec->io.direct && !frd_backend_has(spec->io.backend, FRD_NO_FILE);
    struct frd_targets *const targets = &plan->targets;

    targets->may_overlap = true;
    targets->one_each =
        frd_path_names_clients(spec->target.file) || job_of(plan)->shape.increment.value > 0;
    if (!frd_targets_allocate(targets, targets->one_each ? spec->run.clients : 1, error))
        return false;
    for (uint32_t client = 0; client < targets->count; client++) {
        struct frd_target *const target = &targets->each[client];
        char path[FRD_PATH_BYTES];

        frd_path_for_client(path, spec->target.file, client);
        if (!open_file(plan, target, path, error) || !choose_region(plan, client, error))
            return false;
        if (needs_alignment && !target->is_virtual &&
            !frd_targets_align_blocks(targets, target, spec->pattern.block_size, "bs",
                                      "each offset", error))
            return false;
    }
    frd_targets_weigh(targets);
    return true;
}

/* It gives no access until open_client has given it a walk. */
static struct frd_pattern pattern_for(const struct frd_plan *plan, uint32_t client)
{
    const struct frd_job *const job = job_of(plan);
    const struct frd_job_walk walk = walk_of(plan, client);
    const struct frd_layout layout = {
        .region = frd_target_of(&plan->targets, client)->region,
        .size = job->shape.sizes,
        .blocks = walk.blocks,
    };
    const uint64_t most = job->shape.time_based
                              ? UINT64_MAX
                              : frd_divide_up(walk.amount_bytes, job->shape.sizes.min_bytes);
    const uint64_t seed = frd_seed_for(frd_plan_client_seed(plan, client), job->number);

    struct frd_pattern pattern = frd_pattern_of(&frd_pattern_job, layout, most, 1, seed);
    pattern.parameters = &job->shape.theta;
    return pattern;
}

static bool check_maps(const struct frd_plan *plan, struct frd_warnings *warnings,
                       struct frd_error *error)
{
    (void)warnings;
    uint64_t bytes = 0;
    for (uint32_t client = 0; client < plan->spec->run.clients; client++) {
        const struct frd_job_walk walk = walk_of(plan, client);
        bytes += frd_min(frd_job_map_bytes(&walk), FRD_TIB);
    }
    return bytes <= FRD_MEMORY_LIMIT_BYTES ||
           FRD_FAIL(error, FRD_INVALID,
                    "the map of blocks read needs %s of memory, and the limit is %s; set "
                    "norandommap, or lower size",
                    frd_show_bytes(bytes).text, frd_show_bytes(FRD_MEMORY_LIMIT_BYTES).text);
}

/* ---- Running ---- */

static bool open_client(const struct frd_plan *plan, struct frd_client *client)
{
    struct frd_io *const io = &client->stream.io;
    const struct frd_job_walk start = walk_of(plan, io->client);
    const uint64_t map_bytes = frd_job_map_bytes(&start);
    struct frd_job_walk *const walk = client->pattern.state =
        frd_allocate(1, sizeof *walk + map_bytes, &io->error);
    if (walk == NULL)
        return false;

    *walk = start;
    walk->taken = map_bytes > 0 ? (uint64_t *)(walk + 1) : NULL;
    return true;
}

static bool invalidate(struct frd_client *client, struct frd_region region)
{
    struct frd_io *const io = &client->stream.io;
    const uint64_t start_ns = frd_monotonic_ns();
    int cause = frd_fd_cache_unpin_pages(&client->fd_cache, 0);
    if (cause == 0)
        cause = frd_pagecache_drop_region(&io->files[0], region);

    io->stats.counts.invalidate_ns += frd_monotonic_ns() - start_ns;
    io->stats.counts.invalidations++;
    return cause == 0 ||
           FRD_FAIL(&io->error, FRD_FAILED, "%s: cannot invalidate it: %s; set invalidate=0",
                    io->files[0].path, strerror(cause));
}

/* Before each pass, fio opens the file again and evicts the region, both on the clock. */
static bool begin_pass(const struct frd_plan *plan, struct frd_client *client, bool is_first)
{
    const struct frd_job *const job = job_of(plan);
    const struct frd_job_walk *const walk = client->pattern.state;
    struct frd_io *const io = &client->stream.io;

    if (!is_first && !frd_job_next_pass(&client->pattern))
        return false;
    if (frd_backend_has(io->backend, FRD_NO_PAGE_CACHE))
        return true;

    /* fio keeps the descriptor when a timed job wraps round, and a ring keeps a registered one. */
    const bool reopens = !is_first && !job->shape.time_based && !io->ring.registered_files;
    if (reopens && !frd_fd_cache_reopen(&client->fd_cache, 0, &io->error))
        return false;
    return !job->invalidate || invalidate(client, walk->region);
}

/* ---- Afterwards ---- */

static void diagnose(const struct frd_plan *plan, const struct frd_client *clients,
                     struct frd_result *result)
{
    for (uint32_t i = 0; i < plan->spec->run.clients; i++)
        if (clients[i].ramp_end_ns < plan->spec->run.ramp_ns)
            frd_warn(&result->warnings, FRD_WARN_RAMP_UNFINISHED,
                     "the job ended within its ramp_time, so all of it is counted; read more, or "
                     "set time_based");
}

/* Goes through a client's first pass again, or as much of it as ran. Returns its accesses. */
static uint64_t count_first_pass(struct frd_distinct_counter *counter, struct frd_client *client,
                                 uint64_t file, uint64_t grain_bytes)
{
    struct frd_job_walk *const walk = client->pattern.state;
    const uint64_t bytes = walk->bytes;
    struct frd_extent accesses[FRD_DISTINCT_BATCH];
    uint64_t seen = 0;

    walk->bytes = 0;
    frd_job_rewind(&client->pattern);
    for (size_t count = 1; count > 0 && walk->bytes < bytes; seen += count) {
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
    const bool own_files = frd_path_names_clients(plan->spec->target.file);
    struct frd_distinct_counter counter = {0};

    for (uint32_t i = 0; i < result->client_count; i++)
        count_first_pass(&counter, &clients[i], own_files ? i : 0, grain_bytes);
    return frd_distinct_count(&counter);
}

/* Each eviction makes old data new again. */
static double distinct_bytes(const struct frd_plan *plan, struct frd_client *clients,
                             const struct frd_result *result)
{
    const struct frd_job *const job = job_of(plan);
    const struct frd_spec *const spec = plan->spec;
    const struct frd_counts *const counts = &result->stats.counts;
    const bool own_files = frd_path_names_clients(spec->target.file);
    struct frd_distinct_counter counter = {0};
    uint64_t seen = 0;

    uint64_t all_bytes = 0; /* with those of the ramp */

    for (uint32_t i = 0; i < spec->run.clients; i++) {
        if (clients[i].ramp_end_ns > 0)
            all_bytes += ((const struct frd_job_walk *)clients[i].pattern.state)->bytes;
        seen += count_first_pass(&counter, &clients[i], own_files ? i : 0, FRD_SMALLEST_PAGE_BYTES);
    }
    if (seen == 0)
        return 0;

    const double mean_bytes = (double)counts->bytes / (double)counts->accesses;
    const double fetch_bytes = fmax(mean_bytes, FRD_SMALLEST_PAGE_BYTES);
    const double passes = job->invalidate ? (double)counts->accesses / (double)seen : 1;
    double fetches = frd_distinct_count(&counter) * passes;

    /* Random reads that come after a ramp find what the ramp has cached, unless it was evicted
     * since. */
    if (job->shape.order >= FRD_JOB_UNIFORM && counts->invalidations == 0 &&
        all_bytes > counts->bytes)
        fetches *= exp(-(double)(all_bytes - counts->bytes) / (double)result->cache.region_bytes);
    /* Clients that share a region evict it under one another, so only the device can tell. */
    if (job->invalidate && spec->run.clients > 1 && !plan->targets.one_each &&
        result->usage.device_bytes != FRD_UNKNOWN)
        fetches = fmax(fetches, (double)result->usage.device_bytes / fetch_bytes);
    /* A scan's small reads share pages too, but that is no repeat. */
    return fetches * (job->shape.order == FRD_JOB_FORWARD ? fetch_bytes : mean_bytes);
}

static const char *repeats_remedy(const struct frd_plan *plan, bool is_shared)
{
    if (is_shared)
        return "sections that run at once read the same data; give each its own file or offset, or "
               "add stonewall";
    if (plan->spec->run.ramp_ns > 0)
        return "what is read in ramp_time stays cached, and size is also the region: raise it, or "
               "shorten the ramp";
    if (plan->spec->run.clients > 1 && !plan->targets.one_each)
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
        .open = open_targets,
        .pattern = pattern_for,
        .check = check_maps,
        .open_client = open_client,
        .begin_pass = begin_pass,
        .diagnose = diagnose,
        .distinct_bytes = distinct_bytes,
        .distinct_grains = distinct_grains,
        .repeats_remedy = repeats_remedy,
        .write_params = write_params,
    };
    return (struct frd_workload){&type, job};
}
