#include <sys/stat.h>

#include "cli/args.h"
#include "cli/console.h"
#include "lib/base/userfile.h"
#include "tools/commands.h"
#include "tools/common/datafile.h"
#include "tools/common/records.h"
#include "tools/tune/print.h"
#include "tools/tune/tune.h"

/* A file of its own grows with the budget, so that writing it takes a small part of that. */
#define BYTES_FOR_A_SECOND (32 * FRD_MIB)
#define SMALLEST_FILE_BYTES (32 * FRD_MIB)
#define LARGEST_FILE_BYTES (4 * FRD_GIB)

#define MOST_CLIENTS 256

struct invocation {
    struct frd_tuning tuning;
    const char *save_path;
    bool json;
};

#define FIELD(type, member) FRD_FIELD(type, struct invocation, member)
#define FOR_EVERY_RUN FIELD(frd_value_spec, tuning.base)

/* clang-format off */
static const struct frd_option options[] = {
    {"budget", "TIME", "60s", "how long to take", FIELD(frd_value_number, tuning.budget_ns),
     .quantity = {FRD_UNIT_NS, FRD_SECOND_NS, FRD_DAY_NS}},
    {"postgres", FRD_PG_VERSION_WORDS, "18", "the version to advise",
     FIELD(frd_value_choice, tuning.question.version)},
    {"clients", "N", "1", "how many of its backends scan at once",
     FIELD(frd_value_number, tuning.question.clients), .quantity = {FRD_UNIT_COUNT, 1, MOST_CLIENTS}},
    {"server", "default|NAME=VALUE,...", "default",
     "its shared_buffers, max_connections and io_max_concurrency",
     FIELD(frd_value_text, tuning.question.server)},
    {"work-time", "TIME", "3us", "its own work on each block",
     FIELD(frd_value_number, tuning.question.work_ns), .quantity = {FRD_UNIT_NS, 0, FRD_MILLISECOND_NS}},
    {"block-size", "SIZE", "8K", "bytes in each access", FOR_EVERY_RUN},
    {"backend", "NAME", NULL, "try only this one against plain pread", FOR_EVERY_RUN},
    {"device", "NAME|FIGURES", NULL, "tune a simulated device; needs no FILE", FOR_EVERY_RUN},
    {"seed", "N", NULL, "fixes the random orders (default: a new one)", FOR_EVERY_RUN},
    {"prepare", "COMMAND", NULL, "a shell command to run before each run, outside the budget",
     FOR_EVERY_RUN},
    {"save", "FILE", NULL, "add every run's record, for foreread report",
     FIELD(frd_value_text, save_path)},
    {0},
};
/* clang-format on */

static bool check(struct frd_spec *base)
{
    if (base->io.device[0] != '\0' && !frd_spec_has(base, "backend"))
        frd_spec_set(base, "backend", "sim");
    const unsigned traits = base->io.backend->traits;

    if (base->pattern.block_size.min_bytes != base->pattern.block_size.max_bytes)
        return FRD_FAIL(&base->error, FRD_IMPOSSIBLE, "tuning takes one --block-size, not a range");
    if (base->io.backend->missing_library == NULL &&
        !frd_backend_has(base->io.backend, FRD_NO_FILE) &&
        ((traits & FRD_LOOKS_AHEAD) == 0 || (traits & FRD_NO_DATA) != 0))
        return FRD_FAIL(&base->error, FRD_IMPOSSIBLE,
                        "%s prefetches nothing, so there is nothing to tune; drop --backend",
                        base->io.backend->name);
    return base->error.status == FRD_OK;
}

static bool make_own_file(struct frd_tuning *tuning, const char *directory,
                          struct frd_own_file *scratch)
{
    const uint64_t wanted_bytes = tuning->budget_ns / FRD_SECOND_NS * BYTES_FOR_A_SECOND;
    const uint64_t size_bytes =
        frd_min(frd_min(wanted_bytes, LARGEST_FILE_BYTES), frd_free_bytes(directory) / 4);
    return frd_datafile_make_scratch(scratch, directory,
                                     frd_max(size_bytes / FRD_MIB * FRD_MIB, SMALLEST_FILE_BYTES),
                                     tuning->watch, &tuning->error) &&
           frd_spec_set(&tuning->base, "file", scratch->path) == FRD_OK;
}

static bool open_records(struct frd_tuning *tuning, const char *path)
{
    if (frd_userfile_same(path, tuning->base.target.file))
        return FRD_FAIL(&tuning->error, FRD_INVALID,
                        "%s: is the file to read; name a new file for --save", path);
    return frd_records_open(&tuning->records, path, tuning->watch, &tuning->error);
}

static void run(struct invocation *invocation, struct tune_subject *subject)
{
    struct frd_tuning *const tuning = &invocation->tuning;
    struct frd_own_file scratch = {0};
    struct stat status;

    subject->is_directory = subject->path != NULL &&
                            !frd_backend_has(tuning->base.io.backend, FRD_NO_FILE) &&
                            stat(subject->path, &status) == 0 && S_ISDIR(status.st_mode);
    if (subject->path != NULL && !frd_backend_has(tuning->base.io.backend, FRD_NO_FILE) &&
        frd_path_is_in_memory(subject->path)) {
        frd_error_set(&tuning->error, FRD_IMPOSSIBLE,
                      "%s: tmpfs has no device to read from; name a place on a disk",
                      subject->path);
        return;
    }
    if (subject->path != NULL)
        frd_spec_set(&tuning->base, "file", subject->path);
    if ((invocation->save_path == NULL || open_records(tuning, invocation->save_path)) &&
        (!subject->is_directory || make_own_file(tuning, subject->path, &scratch)))
        frd_tune(tuning);

    frd_own_file_close(&scratch);
    frd_records_close(&tuning->records, &tuning->error);
}

int tune_main(int argc, char **argv)
{
    static struct invocation invocation;
    struct frd_tuning *const tuning = &invocation.tuning;
    const struct command command = {
        .usage = "foreread tune [OPTION]... FILE|DIRECTORY",
        .about = "Finds the best way to read here, and what it means for PostgreSQL's settings.\n"
                 "FILE is evicted from the cache for each run. In a DIRECTORY it makes a file of\n"
                 "its own, and removes it. It changes no setting.",
        .examples = "  foreread tune /var/lib/postgresql\n"
                    "  foreread tune data --postgres 19 --clients 8 --server shared_buffers=8GB\n"
                    "  foreread tune --device latency=1ms,channels=8",
        .options = options,
        .settings = &invocation,
        .json = &invocation.json,
    };

    frd_tuning_init(tuning);
    const struct operands operands = args_parse(&command, argc, argv, &tuning->base.error);
    struct tune_subject subject = {.path = operands.count > 0 ? operands.each[0] : NULL};
    if (check(&tuning->base) && frd_server_parse(tuning->question.server, FRD_PG_BLOCK_BYTES,
                                                 &tuning->question.limits, &tuning->base.error))
        args_expect(&command, operands, !frd_backend_has(tuning->base.io.backend, FRD_NO_FILE), 1,
                    &tuning->base.error);
    frd_error_merge(&tuning->error, &tuning->base.error);
    tuning->watch = console_watch();
    if (tuning->error.status == FRD_OK)
        run(&invocation, &subject);
    console_clear_progress();

    if (invocation.json)
        tune_print_json(tuning, subject);
    else if (tuning->runs > 0)
        tune_print_text(tuning, subject);
    console_warn_all(&tuning->warnings);
    return console_finish(&tuning->error);
}
