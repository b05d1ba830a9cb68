#include "lib/config/resolve.h"

#include <inttypes.h>
#include <string.h>

#include "lib/base/units.h"
#include "lib/config/choices.h"
#include "lib/os/system.h"

static bool check_threads(struct frd_spec *spec, struct frd_warnings *warnings,
                          struct frd_error *error)
{
    struct frd_backend_options *const options = &spec->io.options;

    if (spec->io.backend == frd_hinting_backend) {
        spec->io.backend = frd_plain_backend;
        options->hint = true;
    }
    if (spec->io.backend != frd_plain_backend || spec->io.direct)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "prefetch threads fill the page cache for a buffered pread; for %s, use "
                        "random-read",
                        spec->io.direct ? FRD_DIRECT_NAME : spec->io.backend->name);
    if ((uint64_t)options->threads * spec->run.clients > FRD_THREAD_LIMIT)
        return FRD_FAIL(error, FRD_INVALID, "threads: the limit is %d for all clients together",
                        FRD_THREAD_LIMIT);

    if (options->threads == 0)
        spec->lookahead.distance = 0;
    else if (spec->lookahead.distance == 0)
        frd_warn(warnings, FRD_WARN_OPTION_IGNORED,
                 "at distance 0 the threads have nothing to do; give a distance, or pass -n 0");
    return true;
}

static bool check_backend(struct frd_spec *spec, struct frd_warnings *warnings,
                          struct frd_error *error)
{
    if (spec->io.backend->missing_library != NULL)
        return FRD_FAIL(
            error, FRD_IMPOSSIBLE,
            "%s is unavailable: this program was built without %s; " FRD_MISSING_LIBRARY_REMEDY,
            spec->io.backend->name, spec->io.backend->missing_library);

    spec->io.direct = spec->io.direct || frd_backend_has(spec->io.backend, FRD_IMPLIES_DIRECT);
    if (spec->io.direct && !frd_backend_has(spec->io.backend, FRD_TAKES_DIRECT))
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "%s hints fill the page cache, which " FRD_DIRECT_NAME
                        " bypasses; with --direct, "
                        "choose --backend " FRD_DIRECT_BACKENDS,
                        spec->io.backend->name);

    if (frd_backend_has(spec->io.backend, FRD_VIRTUAL_TIME) && spec->target.cache == FRD_CACHE_WARM)
        frd_warn(warnings, FRD_WARN_OPTION_IGNORED,
                 "--cache warm changes nothing here; to simulate cached data, use --device cache");
    if (frd_backend_has(spec->io.backend, FRD_NO_PAGE_CACHE))
        spec->target.cache = FRD_CACHE_KEEP;
    return true;
}

static bool check_combinations(const struct frd_spec *spec, struct frd_error *error)
{
    if ((uint64_t)spec->pattern.block_size.max_bytes * spec->lookahead.combine >
        FRD_READ_LIMIT_BYTES)
        return FRD_FAIL(error, FRD_INVALID,
                        "the limit for one read is %s; lower --block-size or --combine",
                        frd_show_bytes(FRD_READ_LIMIT_BYTES).text);
    if (spec->run.schedule[0] != '\0' && spec->run.timing == FRD_TIMING_OFF)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "a schedule needs times; drop --timing off");
    if (strcmp(spec->pattern.blocks, "-") == 0 && strcmp(spec->lookahead.preload, "-") == 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "--blocks and --preload cannot both read standard input; name a file");
    if (spec->pattern.is_shared && strstr(spec->target.file, "{client}") != NULL)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "a shared pattern reads one file; drop {client}");
    return spec->io.backend->check_options == NULL ||
           spec->io.backend->check_options(&spec->io.options, spec->lookahead.pool_bytes > 0,
                                           error);
}

static void warn_of_idle_backend_options(const struct frd_spec *spec,
                                         const struct frd_choices *chosen,
                                         struct frd_warnings *warnings)
{
    const struct frd_backend_options *const options = &spec->io.options;
    const struct frd_async_threshold threshold = chosen->async_threshold;
    const struct {
        bool is_set;
        const char *option;
        const char *spelling; /* where the user set it in another way */
    } cases[] = {
        {options->async != FRD_ASYNC_NEVER, "async", NULL},
        {(threshold.accesses & threshold.reads_before) != UINT32_MAX, "async",
         "set async-size or async-depth"},
        {spec->io.device[0] != '\0', "device", NULL},
        {options->sqpoll, "sqpoll", NULL},
        {options->task_work != FRD_TASK_WORK_NORMAL, "task-work", NULL},
        {options->register_buffers == FRD_TRISTATE_ON, "register-buffers", NULL},
        {options->register_files == FRD_TRISTATE_ON, "register-files", NULL},
    };

    for (size_t i = 0; i < FRD_COUNT_OF(cases); i++)
        if (cases[i].is_set && !frd_backend_reads(spec->io.backend, cases[i].option))
            frd_warn(warnings, FRD_WARN_OPTION_IGNORED,
                     "--%s changes nothing here; it needs --backend %s",
                     cases[i].spelling != NULL ? cases[i].spelling : cases[i].option,
                     frd_backend_that_reads(cases[i].option)->name);
}

static void warn_of_idle_options(const struct frd_spec *spec, const struct frd_choices *chosen,
                                 struct frd_warnings *warnings)
{
    const struct frd_backend *const backend = spec->io.backend;
    const struct frd_lookahead_spec *const lookahead = &spec->lookahead;
    const bool is_virtual = frd_backend_has(backend, FRD_VIRTUAL_TIME);
    const bool has_scan = frd_spec_has(spec, "scan") && lookahead->scan != FRD_SCAN_INDEX;
    const struct {
        bool is_idle;
        const char *name;
        const char *needs;
    } cases[] = {
        {frd_backend_has(backend, FRD_NO_FILE) && spec->target.advice != FRD_ADVICE_NORMAL,
         "advice", "a backend that reads"},
        {is_virtual && spec->consumer.work_bytes > 0, "work",
         "a backend that reads; try --work-time"},
        {is_virtual && frd_spec_has(spec, "workers") && spec->io.options.workers != 3, "workers",
         "real threads; try --device nvme,workers=N"},
        {lookahead->policy->hear == NULL && (lookahead->full || has_scan),
         lookahead->full ? "full" : "scan", "a policy that adapts"},
        {!frd_backend_has(backend, FRD_ASYNCHRONOUS) && spec->io.batch > 1, "batch",
         "an asynchronous backend"},
        {frd_backend_has(backend, FRD_NO_DATA) && spec->consumer.checksum, "checksum",
         "a backend that reads"},
        {FRD_ON_LINUX && spec->io.direct && spec->target.cache == FRD_CACHE_WARM, "cache warm",
         "reads without O_DIRECT"},
        {spec->pattern.no_repeat && chosen->pattern != &frd_pattern_shuffle, "no-repeat",
         frd_program_takes(spec->program, FRD_OPTIONS_PATTERN) ? "--pattern random"
                                                               : "random-read"},
    };

    warn_of_idle_backend_options(spec, chosen, warnings);
    for (size_t i = 0; i < FRD_COUNT_OF(cases); i++)
        if (cases[i].is_idle)
            frd_warn(warnings, FRD_WARN_OPTION_IGNORED, "--%s changes nothing here; it needs %s",
                     cases[i].name, cases[i].needs);
}

static void warn_of_idle_distance(const struct frd_spec *spec, const struct frd_choices *chosen,
                                  struct frd_warnings *warnings)
{
    const bool fixed = spec->lookahead.policy->hear == NULL;
    if (spec->lookahead.distance == 0)
        return;

    if (fixed && !frd_backend_has(chosen->backend, FRD_LOOKS_AHEAD))
        frd_warn(warnings, FRD_WARN_DISTANCE_IGNORED,
                 "the %s backend only reads on demand, so distance %" PRIu32
                 " changes nothing; to read ahead, choose %s" FRD_ASYNCHRONOUS_BACKENDS,
                 spec->io.backend->name, spec->lookahead.distance,
                 spec->io.direct ? "" : "fadvise, ");
    else if (spec->lookahead.distance < spec->lookahead.combine &&
             (fixed || frd_spec_has(spec, "combine")))
        frd_warn(warnings, FRD_WARN_COMBINE_LIMITED,
                 "distance %" PRIu32 " keeps reads below the %" PRIu32
                 " blocks of --combine; raise the distance to at least that",
                 spec->lookahead.distance, spec->lookahead.combine);

    if (frd_backend_has(spec->io.backend, FRD_NEEDS_DIRECT) && !spec->io.direct)
        frd_warn(warnings, FRD_WARN_LIBAIO_BUFFERED,
                 "without O_DIRECT, %s does each read as it is submitted, so nothing overlaps; add "
                 "--direct",
                 spec->io.backend->name);
}

bool frd_spec_resolve(struct frd_spec *spec, struct frd_choices *chosen,
                      struct frd_warnings *warnings, struct frd_error *error)
{
    if (spec->target.file[0] == '\0' && !frd_backend_has(spec->io.backend, FRD_NO_FILE))
        return FRD_FAIL(error, FRD_INVALID, "no FILE was given; --help shows how to begin");
    if (frd_program_takes(spec->program, FRD_OPTIONS_THREADS) &&
        !check_threads(spec, warnings, error))
        return false;
    if (!check_backend(spec, warnings, error) || !frd_spec_choose(spec, chosen, error) ||
        !check_combinations(spec, error))
        return false;

    const bool has_threads = spec->io.options.threads > 0 && spec->lookahead.distance > 0;
    chosen->backend = has_threads ? frd_threaded_backend : spec->io.backend;
    warn_of_idle_options(spec, chosen, warnings);
    warn_of_idle_distance(spec, chosen, warnings);
    return true;
}
