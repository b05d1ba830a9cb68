#include "lib/target/target.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/os/system.h"

#define VIRTUAL_BYTES (10 * FRD_GIB)

static const char placeholder[] = "{client}";

static bool refuse_long_name(struct frd_error *error)
{
    return FRD_FAIL(error, FRD_INVALID, "file: the name is too long; the limit is %d bytes",
                    FRD_PATH_BYTES - 1);
}

bool frd_target_open(struct frd_target *target, const char *path, struct frd_error *error)
{
    *target = (struct frd_target){.path = strdup(path), .file.fd = -1, .share = 1};
    if (target->path == NULL)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "out of memory");
    if (strlen(path) >= FRD_PATH_BYTES)
        return refuse_long_name(error);
    if (!frd_file_open(&target->file, target->path, false, error) ||
        !frd_file_inspect(&target->file, &target->facts, error))
        return false;
    target->region = (struct frd_region){0, target->facts.size_bytes};
    return true;
}

void frd_target_close(struct frd_target *target)
{
    frd_file_close(&target->file);
    free(target->path);
}

/* No client's number is longer than the placeholder, so the result always fits. */
static void name_for_client(char *path, const char *template, uint32_t client)
{
    for (const char *found; (found = strstr(template, placeholder)) != NULL;) {
        const int length = (int)(found - template);
        path += snprintf(path, (size_t)length + sizeof placeholder, "%.*s%" PRIu32, length,
                         template, client);
        template = found + strlen(placeholder);
    }
    memcpy(path, template, strlen(template) + 1);
}

static bool choose_region(struct frd_target *target, const struct frd_spec *spec,
                          struct frd_error *error)
{
    const uint64_t file_bytes = target->facts.size_bytes;
    if (file_bytes == 0)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: is empty; " FRD_MKFILE_EXAMPLE " makes a data file", target->path);
    if (spec->target.offset >= file_bytes ||
        spec->target.size_bytes > file_bytes - spec->target.offset)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: the region runs past the end of the file, which has %" PRIu64
                        " bytes; lower --offset or --size",
                        target->path, file_bytes);

    target->region.offset = spec->target.offset;
    target->region.size_bytes =
        spec->target.size_bytes != 0 ? spec->target.size_bytes : file_bytes - spec->target.offset;
    return true;
}

static bool check_alignment(struct frd_targets *targets, const struct frd_target *target,
                            const struct frd_spec *spec, struct frd_error *error)
{
    const uint32_t alignment = frd_file_direct_alignment(&target->file);
    if (alignment == 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "%s: its filesystem would serve O_DIRECT from the page cache; read it "
                        "buffered, or move it",
                        target->path);

    if (spec->workload != NULL && spec->workload->boundaries % alignment != 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "%s: direct reads need an alignment of %" PRIu32
                        " bytes, which some of the recorded reads lack; replay them buffered",
                        target->path, alignment);

    const bool is_job = spec->program == FRD_JOB;
    const bool odd_blocks =
        spec->workload == NULL && frd_block_size_step(spec->pattern.block_size) % alignment != 0;
    if (odd_blocks || target->region.offset % alignment != 0)
        return FRD_FAIL(
            error, FRD_IMPOSSIBLE,
            "%s: direct reads need an alignment of %" PRIu32 " bytes; make %s a multiple of that",
            target->path, alignment,
            odd_blocks ? (is_job ? "bs" : "--block-size") : (is_job ? "each offset" : "--offset"));
    targets->alignment = (uint32_t)frd_max(targets->alignment, alignment);
    return true;
}

/* The simulator needs no file. */
static bool virtual_target(struct frd_target *target, const struct frd_spec *spec,
                           uint64_t least_blocks, struct frd_error *error)
{
    const uint64_t needed_bytes =
        frd_saturating_product(least_blocks, spec->pattern.block_size.max_bytes);
    const uint64_t size_bytes = spec->target.size_bytes > 0 ? spec->target.size_bytes
                                                            : frd_max(needed_bytes, VIRTUAL_BYTES);

    target->file = (struct frd_file){"the simulated device", -1};
    target->region = (struct frd_region){spec->target.offset, size_bytes};
    return size_bytes <= INT64_MAX - spec->target.offset ||
           FRD_FAIL(
               error, FRD_INVALID,
               "the simulated device would pass the limit of 8 EiB; read less, or give --size");
}

/* A job that reads nothing needs its file only to learn the size. */
static bool open_for_job(struct frd_target *target, const char *path, const struct frd_spec *spec,
                         uint32_t client, struct frd_error *error)
{
    const struct frd_job_shape *const shape = &spec->job.shape;
    const bool has_own_size =
        spec->target.size_bytes > 0 && !shape->offset.is_percent && !shape->increment.is_percent;
    const bool is_missing = access(path, F_OK) != 0 && errno == ENOENT;

    target->file.fd = -1;
    if (is_missing && has_own_size && frd_backend_has(spec->io.backend, FRD_NO_DATA)) {
        target->file.path = target->path = strdup(path);
        target->facts.size_bytes = INT64_MAX;
        if (target->path == NULL)
            return FRD_FAIL(error, FRD_IMPOSSIBLE, "out of memory");
    } else if (is_missing) {
        target->is_missing = true;
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: no such file, and foreread never creates one; make it with 'foreread "
                        "mkfile', or name another with --filename",
                        path);
    } else if (!frd_target_open(target, path, error)) {
        return false;
    }
    return frd_job_choose_region(target, spec, client, error);
}

static bool open_listed(struct frd_targets *targets, const struct frd_spec *spec,
                        struct frd_error *error)
{
    const struct frd_access_list *const workload = spec->workload;

    targets->rest_closed = true;
    while (targets->count < workload->file_count) {
        const struct frd_listed_file *const file = &workload->files[targets->count];
        struct frd_target *const target = &targets->each[targets->count++];

        target->file.fd = -1;
        if (!frd_backend_has(spec->io.backend, FRD_NO_FILE) &&
            (!frd_target_open(target, file->path, error) ||
             (spec->io.direct && !check_alignment(targets, target, spec, error))))
            return false;
        frd_file_close(&target->file);
        target->region = file->region;
        target->share = (double)file->read_bytes / (double)workload->read_bytes;
    }
    return true;
}

bool frd_targets_open(struct frd_targets *targets, const struct frd_spec *spec,
                      uint64_t least_blocks, struct frd_error *error)
{
    const bool one_each =
        spec->workload == NULL &&
        (strstr(spec->target.file, placeholder) != NULL || spec->job.shape.increment.value > 0);
    const uint32_t listed = spec->workload != NULL ? spec->workload->file_count : 1;
    const uint32_t wanted = one_each ? spec->run.clients : listed;
    *targets = (struct frd_targets){
        .each = frd_allocate(wanted, sizeof targets->each[0], error),
        .one_each = one_each,
    };
    if (targets->each == NULL)
        return false;

    if (spec->workload != NULL)
        return open_listed(targets, spec, error);
    if (spec->target.file[0] == '\0')
        return virtual_target(&targets->each[targets->count++], spec, least_blocks, error);

    while (targets->count < wanted) {
        char path[FRD_PATH_BYTES];
        name_for_client(path, spec->target.file, targets->count);

        struct frd_target *const target = &targets->each[targets->count++];
        const bool is_open =
            spec->program == FRD_JOB
                ? open_for_job(target, path, spec, targets->count - 1, error)
                : frd_target_open(target, path, error) && choose_region(target, spec, error);
        if (!is_open || (spec->io.direct && !frd_backend_has(spec->io.backend, FRD_NO_FILE) &&
                         target->file.fd >= 0 && !check_alignment(targets, target, spec, error)))
            return false;
    }

    double total_bytes = 0;
    for (uint32_t i = 0; i < wanted; i++)
        total_bytes += (double)targets->each[i].region.size_bytes;
    for (uint32_t i = 0; i < wanted; i++)
        targets->each[i].share = (double)targets->each[i].region.size_bytes / total_bytes;
    return true;
}

void frd_targets_close(struct frd_targets *targets)
{
    for (uint32_t i = 0; i < targets->count; i++)
        frd_target_close(&targets->each[i]);
    free(targets->each);
}

const struct frd_target *frd_targets_visit(const struct frd_targets *targets, uint32_t index,
                                           struct frd_error *error)
{
    struct frd_target *const target = &targets->each[index];
    return !targets->rest_closed || frd_file_open(&target->file, target->path, false, error)
               ? target
               : NULL;
}

void frd_targets_leave(const struct frd_targets *targets, uint32_t index)
{
    if (targets->rest_closed)
        frd_file_close(&targets->each[index].file);
}
