#include "tools/job/section.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/base/units.h"
#include "lib/os/pagecache.h"
#include "lib/run/client.h"

bool frd_job_choose_region(struct frd_target *target, const struct frd_spec *spec, uint32_t client,
                           struct frd_error *error)
{
    const uint64_t file_bytes = target->facts.size_bytes;
    const uint32_t least = spec->job.shape.sizes.min_bytes;
    const struct frd_job_walk walk = frd_job_walk_of(&spec->job.shape, file_bytes, client, 1);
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

struct frd_job_walk frd_job_walk(const struct frd_plan *plan, uint32_t client)
{
    return frd_job_walk_of(&plan->spec->job.shape,
                           frd_target_of(plan->targets, client)->facts.size_bytes, client,
                           plan->spec->pattern.loops);
}

struct frd_pattern frd_job_pattern(const struct frd_plan *plan, uint32_t client, uint64_t seed)
{
    const struct frd_job *const job = &plan->spec->job;
    const struct frd_job_walk walk = frd_job_walk(plan, client);
    const struct frd_layout layout = {
        .region = frd_target_of(plan->targets, client)->region,
        .size = job->shape.sizes,
        .blocks = walk.blocks,
    };
    const uint64_t most = job->shape.time_based
                              ? UINT64_MAX
                              : frd_divide_up(walk.amount_bytes, job->shape.sizes.min_bytes);

    struct frd_pattern pattern =
        frd_pattern_of(&frd_pattern_job, layout, most, 1, frd_seed_for(seed, job->number));
    pattern.parameters = &job->shape.theta;
    return pattern;
}

bool frd_job_begin_pass(struct frd_client *client, const struct frd_spec *spec)
{
    struct frd_io *const io = &client->stream.io;
    if (frd_backend_has(io->backend, FRD_NO_PAGE_CACHE))
        return true;

    /* fio keeps the descriptor when a timed job wraps round, and a ring keeps a registered one. */
    const bool reopens =
        client->walk.passes > 0 && !spec->job.shape.time_based && !io->ring.registered_files;
    if (reopens && !frd_fd_cache_reopen(&client->fd_cache, 0, &io->error))
        return false;
    if (!spec->job.invalidate)
        return true;

    const uint64_t start_ns = frd_monotonic_ns();
    const int cause = frd_pagecache_drop_region(&io->files[0], client->walk.region);
    io->stats.counts.invalidate_ns += frd_monotonic_ns() - start_ns;
    io->stats.counts.invalidations++;
    return cause == 0 ||
           FRD_FAIL(&io->error, FRD_FAILED, "%s: cannot invalidate it: %s; set invalidate=0",
                    io->files[0].path, strerror(cause));
}

static void write_amount(struct frd_json *json, const char *key, struct frd_amount amount)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64 "%%", amount.value);
    if (amount.is_percent)
        frd_json_string(json, key, text);
    else
        frd_json_count(json, key, amount.value > 0 ? amount.value : FRD_UNKNOWN);
}

void frd_job_write(const struct frd_spec *spec, struct frd_json *json)
{
    const struct frd_job *const job = &spec->job;
    const struct frd_job_shape *const shape = &job->shape;
    char split[FRD_SHARE_LIMIT * sizeof ":1073741824/100"] = "";
    for (size_t i = 0, used = 0; i < shape->share_count; i++)
        used +=
            (size_t)snprintf(split + used, sizeof split - used, "%s%" PRIu32 "/%" PRIu32,
                             i > 0 ? ":" : "", shape->shares[i].bytes, shape->shares[i].percent);

    frd_json_open(json, "fio", '{');
    frd_json_string(json, "rw", shape->order == FRD_JOB_FORWARD ? "read" : "randread");
    frd_json_bool(json, "norandommap", shape->order >= FRD_JOB_UNIFORM);
    frd_json_real(json, "zipf", shape->order == FRD_JOB_ZIPF ? shape->theta : (double)NAN);
    frd_json_fact(json, "bssplit", split);
    write_amount(json, "size", shape->size);
    write_amount(json, "io_size", shape->io_size);
    write_amount(json, "offset", shape->offset);
    write_amount(json, "offset_increment", shape->increment);
    frd_json_bool(json, "time_based", shape->time_based);
    frd_json_bool(json, "invalidate", job->invalidate);
    frd_json_count(json, "ramp_time_ns", job->ramp_ns);
    frd_json_count(json, "thinktime_ns", job->think_ns);
    frd_json_count(json, "force_async", spec->io.options.async_every);
    frd_json_close(json, '}');
}
