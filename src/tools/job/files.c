#include "tools/job/files.h"

#include <inttypes.h>
#include <string.h>

#include "cli/memory.h"
#include "cli/shell_word.h"
#include "tools/job/walk.h"

#define CLIENT_PLACEHOLDER "{client}"

/* ---- Names ---- */

static size_t name_length(const char *list)
{
    size_t length = 0;
    while (list[length] != '\0' && list[length] != ':')
        length += list[length] == '\\' && list[length + 1] == ':' ? 2 : 1;
    return length;
}

static const char *next_name(const char *list)
{
    list += name_length(list);
    return list + strspn(list, ":");
}

uint32_t frd_names_count(const char *list)
{
    uint32_t count = 0;
    for (list += strspn(list, ":"); *list != '\0'; list = next_name(list))
        count++;
    return count;
}

const char **frd_names_split(const char *list, const char *directory)
{
    const char **const names = frd_keep(frd_names_count(list) + 1, sizeof *names);
    size_t count = 0;

    for (list += strspn(list, ":"); *list != '\0'; list = next_name(list)) {
        char *const name = frd_text("%.*s", (int)name_length(list), list), *to = name;
        for (const char *from = name; *from != '\0'; from++)
            if (from[0] != '\\' || from[1] != ':')
                *to++ = *from;
        *to = '\0';
        names[count++] = directory != NULL ? frd_text("%s/%s", directory, name) : name;
    }
    return names;
}

bool frd_job_has_own_files(const struct frd_job *job)
{
    return job->template_count > 1 || frd_path_names_clients(job->spec.target.file);
}

void frd_job_path(char path[FRD_PATH_BYTES], const struct frd_job *job, uint32_t client,
                  uint32_t file)
{
    const char *const all = job->template_count > 1 ? job->templates[client % job->template_count]
                                                    : job->spec.target.file;
    const char *const number = job->shape.file_count > 1 ? strstr(all, FRD_FILE_PLACEHOLDER) : NULL;
    char one[FRD_PATH_BYTES];

    if (job->paths != NULL)
        snprintf(one, sizeof one, "%s", job->paths[file]);
    else if (number != NULL)
        snprintf(one, sizeof one, "%.*s%" PRIu32 "%s", (int)(number - all), all, file,
                 number + strlen(FRD_FILE_PLACEHOLDER));
    else
        snprintf(one, sizeof one, "%s", all);
    frd_path_for_client(path, one, client);
}

/* ---- A missing file ---- */

/* One shell word, with $j and $f for the placeholders. */
static const char *quote_names(const char *names)
{
    const char *word = "";
    for (size_t length; *names != '\0'; names += length) {
        const bool is_client = strncmp(names, CLIENT_PLACEHOLDER, strlen(CLIENT_PLACEHOLDER)) == 0;
        const bool is_file =
            strncmp(names, FRD_FILE_PLACEHOLDER, strlen(FRD_FILE_PLACEHOLDER)) == 0;
        length = is_client || is_file ? strcspn(names, "}") + 1 : 1 + strcspn(names + 1, "{");
        word = frd_join(word, "",
                        is_client ? "${j}"
                        : is_file ? "${f}"
                                  : frd_shell_word(frd_text("%.*s", (int)length, names)));
    }
    return word;
}

static const char *spell_size(uint64_t bytes)
{
    static const char *const units[] = {"", "K", "M", "G", "T"};
    size_t unit = 0;
    for (; unit + 1 < FRD_COUNT_OF(units) && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    return frd_text("%" PRIu64 "%s", bytes, units[unit]);
}

/* Whether the job says how large its files are. */
static bool has_own_size(const struct frd_job_shape *shape)
{
    return ((shape->size.value > 0 && !shape->size.is_percent) || shape->least_file_bytes > 0) &&
           !shape->offset.is_percent && !shape->increment.is_percent;
}

static uint64_t bytes_needed(const struct frd_job *job, uint32_t clients)
{
    const struct frd_region last = frd_file_walk_of(&job->shape, 0, clients - 1).region;
    return has_own_size(&job->shape) ? frd_max(last.offset + last.size_bytes, 1) : FRD_GIB;
}

/* The command makes all the job's files, if they are numbered. */
static bool refuse_missing(const struct frd_plan *plan, const char *path, struct frd_error *error)
{
    const struct frd_job *const job = plan->workload.source;
    const uint32_t clients = plan->spec->run.clients, files = job->shape.file_count;
    const bool is_numbered = job->paths == NULL && job->template_count <= 1;
    const bool by_client =
        is_numbered && clients > 1 && frd_path_names_clients(job->spec.target.file);
    const bool by_file = is_numbered && files > 1;
    char names[FRD_PATH_BYTES];

    frd_path_for_client(names, job->spec.target.file, 0);
    const char *command =
        frd_text("foreread mkfile %s%s %s", path[0] == '-' ? "./" : "",
                 by_client || by_file ? quote_names(by_client ? job->spec.target.file : names)
                                      : frd_shell_word(path),
                 spell_size(bytes_needed(job, clients)));
    if (by_file)
        command = frd_text("for f in $(seq 0 %" PRIu32 "); do %s; done", files - 1, command);
    if (by_client)
        command = frd_text("for j in $(seq 0 %" PRIu32 "); do %s; done", clients - 1, command);
    return FRD_FAIL_CODED(error, FRD_INVALID, FRD_ERROR_MISSING_FILE,
                          "%.500s: no such file, and foreread never creates one; name another with "
                          "--filename, or run: %s",
                          path, command);
}

/* ---- Opening ---- */

struct frd_file_walk frd_job_file_walk(const struct frd_plan *plan, uint32_t client, uint32_t file)
{
    const struct frd_job *const job = plan->workload.source;
    return frd_file_walk_of(&job->shape,
                            frd_target_of(&plan->targets, client)[file].facts.size_bytes, client);
}

/* A job that reads nothing needs its file only to learn the size. */
static bool open_file(const struct frd_plan *plan, struct frd_target *target, const char *path,
                      uint32_t client, struct frd_error *error)
{
    const struct frd_job_shape *const shape =
        &((const struct frd_job *)plan->workload.source)->shape;
    if (access(path, F_OK) == 0 || errno != ENOENT)
        return frd_target_open(target, path, error);
    if (!has_own_size(shape) || !frd_backend_has(plan->spec->io.backend, FRD_NO_DATA))
        return refuse_missing(plan, path, error);

    const struct frd_file_walk walk = frd_file_walk_of(shape, INT64_MAX, client);
    target->is_virtual = true;
    target->facts.size_bytes =
        frd_min(frd_max(walk.region.offset + walk.reach_bytes, 1), INT64_MAX);
    target->file.path = target->path = frd_must(strdup(path));
    return true;
}

/* Sets the target's region to all that the client will read, or refuses it. */
static bool choose_region(struct frd_target *target, const struct frd_file_walk *walk,
                          struct frd_error *error)
{
    const struct frd_job_shape *const shape = walk->shape;
    const uint64_t file_bytes = target->facts.size_bytes;
    const struct frd_region region = walk->region;
    const uint64_t amount_bytes =
        frd_job_amount_bytes(shape, frd_saturating_product(region.size_bytes, shape->file_count));

    if (region.offset >= file_bytes || region.size_bytes > file_bytes - region.offset)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: has %s bytes, too few for a region of %s at offset %s, and foreread "
                        "never extends a file; lower size or offset, or use 'foreread mkfile'",
                        target->file.path, frd_show_count(file_bytes).text,
                        frd_show_count(region.size_bytes).text, frd_show_count(region.offset).text);
    if (shape->least_file_bytes < shape->most_file_bytes && file_bytes > shape->most_file_bytes &&
        !target->is_virtual)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: has %s bytes, above the range of filesize, so fio would read a random "
                        "part; give one filesize",
                        target->file.path, frd_show_count(file_bytes).text);
    if (walk->blocks == 0 || amount_bytes == 0)
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: %s bytes are less than one block of %s; raise size, or lower bs",
                        target->file.path,
                        frd_show_count(frd_min(region.size_bytes, amount_bytes)).text,
                        frd_show_count(shape->sizes.min_bytes).text);
    if (!frd_skewed_fits(&walk->skewed))
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: the zones of zoned_abs add up to more than the region of %s bytes",
                        target->file.path, frd_show_count(region.size_bytes).text);
    target->region = (struct frd_region){region.offset, walk->reach_bytes};
    return true;
}

static bool align(struct frd_plan *plan, const struct frd_target *target, struct frd_error *error)
{
    const struct frd_job_shape *const shape =
        &((const struct frd_job *)plan->workload.source)->shape;
    return frd_targets_align_blocks(&plan->targets, target, plan->spec->pattern.block_size, "bs",
                                    "each offset", error) &&
           ((shape->skip_bytes % (int64_t)plan->targets.alignment == 0 &&
             shape->step_bytes % plan->targets.alignment == 0) ||
            FRD_FAIL(
                error, FRD_IMPOSSIBLE,
                "%s: direct reads need blockalign, and what rw skips, to be a multiple of %" PRIu32
                " bytes",
                target->path, plan->targets.alignment));
}

bool frd_job_open_files(struct frd_plan *plan, struct frd_error *error)
{
    const struct frd_job *const job = plan->workload.source;
    const struct frd_spec *const spec = plan->spec;
    const bool needs_alignment = spec->io.direct && !frd_backend_has(spec->io.backend, FRD_NO_FILE);
    const bool sets_differ = frd_job_has_own_files(job) || job->shape.increment.value > 0;
    const uint32_t file_count = job->shape.file_count;
    const uint64_t count = (uint64_t)file_count * (sets_differ ? spec->run.clients : 1);
    struct frd_targets *const targets = &plan->targets;

    if ((uint64_t)file_count * spec->run.clients > FRD_JOB_FILE_LIMIT)
        return FRD_FAIL(error, FRD_INVALID, "too many files; the limit is %d, counting numjobs",
                        FRD_JOB_FILE_LIMIT);
    targets->may_overlap = true;
    targets->rest_closed = file_count > 1 && count + (uint64_t)file_count * spec->run.clients >
                                                 frd_spare_descriptors() / 2;
    targets->for_each = sets_differ ? file_count : 0;
    if (!frd_targets_allocate(targets, (uint32_t)count, error))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        struct frd_target *const target = &targets->each[i];
        char path[FRD_PATH_BYTES];

        frd_job_path(path, job, i / file_count, i % file_count);
        if (!open_file(plan, target, path, i / file_count, error))
            return false;
        const struct frd_file_walk walk = frd_job_file_walk(plan, i / file_count, i % file_count);
        if (!choose_region(target, &walk, error) ||
            (needs_alignment && !target->is_virtual && !align(plan, target, error)))
            return false;
        frd_targets_leave(targets, i);
    }
    frd_targets_weigh(targets);
    return true;
}
