#include "lib/target/target.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/os/system.h"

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

bool frd_path_names_clients(const char *template)
{
    return strstr(template, placeholder) != NULL;
}

/* No client's number is longer than the placeholder, so the result always fits. */
void frd_path_for_client(char path[FRD_PATH_BYTES], const char *template, uint32_t client)
{
    for (const char *found; (found = strstr(template, placeholder)) != NULL;) {
        const int length = (int)(found - template);
        path += snprintf(path, (size_t)length + sizeof placeholder, "%.*s%" PRIu32, length,
                         template, client);
        template = found + strlen(placeholder);
    }
    memcpy(path, template, strlen(template) + 1);
}

bool frd_target_choose_region(struct frd_target *target, const struct frd_target_spec *spec,
                              struct frd_error *error)
{
    const uint64_t file_bytes = target->facts.size_bytes;
    if (file_bytes == 0)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: is empty; " FRD_MKFILE_EXAMPLE " makes a data file", target->path);
    if (spec->offset >= file_bytes || spec->size_bytes > file_bytes - spec->offset)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: the region runs past the end of the file, which has %" PRIu64
                        " bytes; lower --offset or --size",
                        target->path, file_bytes);

    target->region.offset = spec->offset;
    target->region.size_bytes =
        spec->size_bytes != 0 ? spec->size_bytes : file_bytes - spec->offset;
    return true;
}

bool frd_targets_allocate(struct frd_targets *targets, uint32_t count, struct frd_error *error)
{
    targets->each = frd_allocate(count, sizeof targets->each[0], error);
    if (targets->each == NULL)
        return false;
    for (; targets->count < count; targets->count++)
        targets->each[targets->count].file.fd = -1;
    return true;
}

void frd_targets_weigh(struct frd_targets *targets)
{
    double total_bytes = 0;
    for (uint32_t i = 0; i < targets->count; i++)
        total_bytes += (double)targets->each[i].region.size_bytes;
    for (uint32_t i = 0; i < targets->count; i++)
        targets->each[i].share = (double)targets->each[i].region.size_bytes / total_bytes;
}

uint32_t frd_targets_most_read(const struct frd_targets *targets)
{
    uint32_t most_read = 0;
    for (uint32_t i = 0; i < targets->count; i++)
        most_read = targets->each[i].share > targets->each[most_read].share ? i : most_read;
    return most_read;
}

uint32_t frd_targets_align(struct frd_targets *targets, const struct frd_target *target,
                           struct frd_error *error)
{
    const uint32_t alignment = frd_file_direct_alignment(&target->file);
    if (alignment == 0)
        frd_error_set(error, FRD_IMPOSSIBLE,
                      "%s: its filesystem would serve O_DIRECT from the page cache; read it "
                      "buffered, or move it",
                      target->path);
    targets->alignment = (uint32_t)frd_max(targets->alignment, alignment);
    return alignment;
}

bool frd_targets_align_blocks(struct frd_targets *targets, const struct frd_target *target,
                              struct frd_block_size size, const char *size_name,
                              const char *offset_name, struct frd_error *error)
{
    const uint32_t alignment = frd_targets_align(targets, target, error);
    if (alignment == 0)
        return false;

    const bool blocks_fit = frd_block_size_step(size) % alignment == 0;
    return (blocks_fit && target->region.offset % alignment == 0) ||
           FRD_FAIL(error, FRD_IMPOSSIBLE,
                    "%s: direct reads need an alignment of %" PRIu32
                    " bytes; make %s a multiple of that",
                    target->path, alignment, blocks_fit ? offset_name : size_name);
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
    return !targets->rest_closed || target->is_virtual ||
                   frd_file_open(&target->file, target->path, false, error)
               ? target
               : NULL;
}

void frd_targets_leave(const struct frd_targets *targets, uint32_t index)
{
    if (targets->rest_closed)
        frd_file_close(&targets->each[index].file);
}
