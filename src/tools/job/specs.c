/* From a job file's sections to jobs. */

#include <stdlib.h>
#include <string.h>

#include "lib/base/units.h"
#include "tools/job/run.h"

/* fio repeats its order from run to run, unless randrepeat=0. */
#define USUAL_SEED 1

_Static_assert(sizeof((struct frd_job){0}.name) > FRD_JOB_NAME_LIMIT_BYTES, "every name fits");

/* One section on its way to a spec, which began as a copy of the command line's. */
struct draft {
    struct frd_jobfile *jobfile;
    const struct frd_section *section;
    const struct frd_job_value *values;
    struct frd_job *job;
    struct frd_spec *spec; /* the job's */
};

/* The option of the command line that takes each key's place. */
static const char *const rivals[FRD_KEY_COUNT] = {
    [FRD_KEY_BS] = "block-size",
    [FRD_KEY_BSRANGE] = "block-size",
    [FRD_KEY_BSSPLIT] = "block-size",
    [FRD_KEY_SIZE] = "size",
    [FRD_KEY_OFFSET] = "offset",
    [FRD_KEY_LOOPS] = "loops",
    [FRD_KEY_RUNTIME] = "time",
    [FRD_KEY_NUMJOBS] = "clients",
    [FRD_KEY_IOENGINE] = "backend",
    [FRD_KEY_IODEPTH] = "distance",
    [FRD_KEY_DIRECT] = "direct",
    [FRD_KEY_FADVISE_HINT] = "advice",
    [FRD_KEY_RANDSEED] = "seed",
    [FRD_KEY_RANDREPEAT] = "seed",
    [FRD_KEY_FORCE_ASYNC] = "async",
    [FRD_KEY_FIXEDBUFS] = "register-buffers",
    [FRD_KEY_REGISTERFILES] = "register-files",
    [FRD_KEY_SQTHREAD_POLL] = "sqpoll",
};

static void find_replaced(const struct draft *draft)
{
    const char **const replaced_by = draft->job->replaced_by;

    for (enum frd_key key = 0; key < FRD_KEY_COUNT; key++)
        if (rivals[key] != NULL && frd_spec_has(draft->spec, rivals[key]))
            replaced_by[key] = rivals[key];
    if (draft->job->options->has_filename)
        replaced_by[FRD_KEY_DIRECTORY] = replaced_by[FRD_KEY_FILENAME] = "filename";
}

static bool is_left_to_job(const struct draft *draft, enum frd_key key)
{
    return draft->job->replaced_by[key] == NULL;
}

static void note(const struct draft *draft, enum frd_key key, const char *text)
{
    const struct frd_job_value *const value = &draft->values[key];
    frd_jobfile_note(draft->jobfile, value->place, "%s%s%.100s %s", value->key,
                     value->text[0] != '\0' ? "=" : "", value->text, text);
}

/* A note that the key's value has no effect. */
static void set_aside(const struct draft *draft, enum frd_key key, const char *why)
{
    draft->job->why_unused[key] = why;
    note(draft, key, why);
}

static bool choose_file(const struct draft *draft, struct frd_error *error)
{
    struct frd_spec *const spec = draft->spec;
    const struct frd_job_options *const options = draft->job->options;
    const char *const directory = draft->values[FRD_KEY_DIRECTORY].text;
    const char *const name = draft->values[FRD_KEY_FILENAME].text;

    if (!options->has_filename && draft->section->has_several_files) {
        frd_place_refuse(
            draft->values[FRD_KEY_FILENAME].place, error,
            "fio would read this file as well as the earlier filename, and foreread "
            "reads one in each job; take filename out of [global], or pass --filename");
        return false;
    }
    memcpy(spec->target.file, options->filename, sizeof spec->target.file);
    if (!options->has_filename) {
        /* Without a filename, fio gives each client a file of its own, named after the heading. */
        char path[FRD_PATH_BYTES];
        if ((size_t)snprintf(path, sizeof path, "%s%s%s%s", directory != NULL ? directory : "",
                             directory != NULL ? "/" : "",
                             name != NULL ? name : draft->section->heading,
                             name != NULL ? "" : ".{client}.0") >= sizeof path) {
            frd_place_refuse(draft->section->place, error,
                             "the file's name is too long; the limit is %zu bytes",
                             sizeof path - 1);
            return false;
        }
        char *to = spec->target.file;
        for (const char *from = path; *from != '\0'; from++)
            if (from[0] != '\\' || from[1] != ':')
                *to++ = *from;
        *to = '\0';
    }

    return spec->target.file[0] != '\0' ||
           FRD_FAIL(error, FRD_INVALID, "--filename is empty; is a shell variable unset?");
}

static void choose_sizes(const struct draft *draft)
{
    struct frd_spec *const spec = draft->spec;
    struct frd_job_shape *const shape = &draft->job->shape;

    if (is_left_to_job(draft, FRD_KEY_BS)) {
        enum frd_key key = FRD_KEY_BS;
        for (enum frd_key stronger = FRD_KEY_BSRANGE; stronger <= FRD_KEY_BSSPLIT; stronger++) {
            if (draft->values[stronger].key == NULL)
                continue;
            if (draft->values[key].key != NULL)
                set_aside(draft, key,
                          "gives way to bsrange or bssplit wherever they stand, as in fio");
            key = stronger;
        }
        const struct frd_job_value *const value = &draft->values[key];
        spec->pattern.block_size = (struct frd_block_size){
            (uint32_t)value->number, (uint32_t)frd_max(value->number, value->upper)};
        shape->share_count = draft->section->share_count;
        memcpy(shape->shares, draft->section->shares, sizeof shape->shares);
    }
    shape->sizes = spec->pattern.block_size;
}

static struct frd_amount amount_of(const struct draft *draft, enum frd_key key)
{
    const struct frd_job_value *const value = &draft->values[key];
    return (struct frd_amount){value->number, value->is_percent && value->number > 0};
}

static void choose_reads(const struct draft *draft)
{
    const struct frd_job_value *const values = draft->values;
    struct frd_spec *const spec = draft->spec;
    struct frd_job_shape *const shape = &draft->job->shape;

    if (values[FRD_KEY_RW].number == FRD_RW_READ)
        shape->order = FRD_JOB_FORWARD;
    else if (values[FRD_KEY_RANDOM_DISTRIBUTION].number != 0)
        shape->order = FRD_JOB_ZIPF;
    else
        shape->order = values[FRD_KEY_NORANDOMMAP].number ? FRD_JOB_UNIFORM : FRD_JOB_SHUFFLED;
    shape->theta = draft->section->theta;

    shape->offset = is_left_to_job(draft, FRD_KEY_OFFSET)
                        ? amount_of(draft, FRD_KEY_OFFSET)
                        : (struct frd_amount){spec->target.offset, false};
    shape->size = is_left_to_job(draft, FRD_KEY_SIZE)
                      ? amount_of(draft, FRD_KEY_SIZE)
                      : (struct frd_amount){spec->target.size_bytes, false};
    shape->increment = amount_of(draft, FRD_KEY_OFFSET_INCREMENT);
    shape->io_size = amount_of(draft, FRD_KEY_IO_SIZE);
    spec->target.offset = shape->offset.is_percent ? 0 : shape->offset.value;
    spec->target.size_bytes = shape->size.is_percent ? 0 : shape->size.value;

    if (is_left_to_job(draft, FRD_KEY_NUMJOBS))
        spec->run.clients = (uint32_t)values[FRD_KEY_NUMJOBS].number;
    if (is_left_to_job(draft, FRD_KEY_RANDSEED) && values[FRD_KEY_RANDSEED].key != NULL)
        spec->run.seed = values[FRD_KEY_RANDSEED].number;
    else if (is_left_to_job(draft, FRD_KEY_RANDSEED) && values[FRD_KEY_RANDREPEAT].number)
        spec->run.seed = USUAL_SEED;
}

static void choose_times(const struct draft *draft)
{
    const struct frd_job_value *const values = draft->values;
    struct frd_spec *const spec = draft->spec;

    if (is_left_to_job(draft, FRD_KEY_LOOPS))
        spec->pattern.loops = values[FRD_KEY_LOOPS].number;
    if (is_left_to_job(draft, FRD_KEY_RUNTIME))
        spec->run.time_ns = values[FRD_KEY_RUNTIME].number;
    draft->job->shape.time_based = values[FRD_KEY_TIME_BASED].number && spec->run.time_ns > 0;
    if (values[FRD_KEY_TIME_BASED].number && spec->run.time_ns == 0)
        set_aside(draft, FRD_KEY_TIME_BASED, "does nothing without a runtime, as in fio");
    /* In fio, randseed turns randrepeat off, and a timed job wraps round with no new seed. */
    draft->job->shape.repeats_order = values[FRD_KEY_RANDREPEAT].number &&
                                      values[FRD_KEY_RANDSEED].key == NULL &&
                                      !draft->job->shape.time_based;
    spec->run.ramp_ns = values[FRD_KEY_RAMP_TIME].number;
    spec->consumer.think_ns = values[FRD_KEY_THINKTIME].number;
}

static void choose_cache(const struct draft *draft)
{
    static const enum frd_advice advice[] = {
        [FRD_HINT_NONE] = FRD_ADVICE_NORMAL,     [FRD_HINT_BY_PATTERN] = FRD_ADVICE_RANDOM,
        [FRD_HINT_RANDOM] = FRD_ADVICE_RANDOM,   [FRD_HINT_SEQUENTIAL] = FRD_ADVICE_SEQUENTIAL,
        [FRD_HINT_NOREUSE] = FRD_ADVICE_NOREUSE,
    };
    struct frd_spec *const spec = draft->spec;
    struct frd_job *const job = draft->job;
    const uint64_t hint = draft->values[FRD_KEY_FADVISE_HINT].number;
    const bool uses_cache = !frd_backend_has(spec->io.backend, FRD_NO_PAGE_CACHE);

    if (is_left_to_job(draft, FRD_KEY_FADVISE_HINT) && uses_cache)
        spec->target.advice = hint == FRD_HINT_BY_PATTERN && job->shape.order == FRD_JOB_FORWARD
                                  ? FRD_ADVICE_SEQUENTIAL
                                  : advice[hint];
    if (!frd_spec_has(spec, "cache"))
        spec->target.cache.state =
            draft->values[FRD_KEY_INVALIDATE].number ? FRD_CACHE_COLD : FRD_CACHE_KEEP;
    job->invalidate = draft->values[FRD_KEY_INVALIDATE].number &&
                      spec->target.cache.state == FRD_CACHE_COLD && uses_cache;
    if (!uses_cache)
        job->why_unused[FRD_KEY_FADVISE_HINT] = job->why_unused[FRD_KEY_INVALIDATE] =
            "does nothing: this backend has no page cache";
    else if (draft->values[FRD_KEY_INVALIDATE].number && !job->invalidate)
        job->replaced_by[FRD_KEY_INVALIDATE] = "cache";
    if (job->invalidate && job->shape.order >= FRD_JOB_UNIFORM && spec->pattern.loops > 1 &&
        is_left_to_job(draft, FRD_KEY_LOOPS))
        note(draft, FRD_KEY_LOOPS,
             "is one long loop with norandommap or zipf, and evicts only once, as in fio");
}

/* The key's value, if the backend reads the option that it stands for. Otherwise 0, and a note. */
static uint64_t ring_setting(const struct draft *draft, enum frd_key key, const char *option)
{
    if (frd_backend_reads(draft->spec->io.backend, option))
        return draft->values[key].number;
    if (draft->values[key].number != 0)
        set_aside(draft, key, "does nothing without io_uring");
    return 0;
}

static void choose_ring(const struct draft *draft)
{
    struct frd_backend_options *const options = &draft->spec->io.options;
    const uint64_t async_every = ring_setting(draft, FRD_KEY_FORCE_ASYNC, "async-every");
    const bool buffers = ring_setting(draft, FRD_KEY_FIXEDBUFS, "register-buffers");
    const bool files = ring_setting(draft, FRD_KEY_REGISTERFILES, "register-files");
    const bool polls = ring_setting(draft, FRD_KEY_SQTHREAD_POLL, "sqpoll");

    if (is_left_to_job(draft, FRD_KEY_FORCE_ASYNC))
        options->async_every = (uint32_t)async_every;
    if (is_left_to_job(draft, FRD_KEY_FIXEDBUFS))
        options->register_buffers = buffers ? FRD_TRISTATE_ON : FRD_TRISTATE_OFF;
    if (is_left_to_job(draft, FRD_KEY_REGISTERFILES))
        options->register_files = files ? FRD_TRISTATE_ON : FRD_TRISTATE_OFF;
    if (is_left_to_job(draft, FRD_KEY_SQTHREAD_POLL))
        options->sqpoll = polls;
}

static void choose_backend(const struct draft *draft)
{
    static const char *const backends[] = {
        [FRD_ENGINE_PSYNC] = "pread",       [FRD_ENGINE_SYNC] = "pread",
        [FRD_ENGINE_PVSYNC] = "pread",      [FRD_ENGINE_PVSYNC2] = "pread",
        [FRD_ENGINE_NULL] = "null",         [FRD_ENGINE_LIBAIO] = "libaio",
        [FRD_ENGINE_IO_URING] = "io_uring",
    };
    struct frd_spec *const spec = draft->spec;
    const uint64_t engine = draft->values[FRD_KEY_IOENGINE].number;

    if (is_left_to_job(draft, FRD_KEY_IOENGINE)) {
        spec->io.backend = frd_backend_named(backends[engine]);
        if (engine != FRD_ENGINE_PSYNC && spec->io.backend == frd_plain_backend)
            note(draft, FRD_KEY_IOENGINE, "makes the same reads here, each with one pread");
    }
    if (is_left_to_job(draft, FRD_KEY_DIRECT) && draft->values[FRD_KEY_DIRECT].number) {
        spec->io.direct = frd_backend_has(spec->io.backend, FRD_TAKES_DIRECT);
        if (!spec->io.direct)
            set_aside(draft, FRD_KEY_DIRECT,
                      "is turned off: this backend works through the page cache");
    } else if (is_left_to_job(draft, FRD_KEY_DIRECT) &&
               frd_backend_has(spec->io.backend, FRD_IMPLIES_DIRECT)) {
        draft->job->replaced_by[FRD_KEY_DIRECT] = "backend";
    }
}

static void choose_depth(const struct draft *draft)
{
    struct frd_spec *const spec = draft->spec;
    const uint64_t engine = draft->values[FRD_KEY_IOENGINE].number;
    const uint64_t depth = draft->values[FRD_KEY_IODEPTH].number;
    const bool queues = engine >= FRD_ENGINE_LIBAIO;
    if (spec->lookahead.policy->hear != NULL) {
        draft->job->replaced_by[FRD_KEY_IODEPTH] = "policy";
        return;
    }

    if (!frd_spec_has(spec, "order") && queues &&
        frd_backend_has(spec->io.backend, FRD_ASYNCHRONOUS))
        spec->io.order = FRD_ORDER_COMPLETION;
    if (!is_left_to_job(draft, FRD_KEY_IODEPTH))
        return;
    spec->lookahead.distance = queues && spec->consumer.think_ns == 0 ? (uint32_t)depth : 0;
    if (depth > 1 && !queues)
        set_aside(draft, FRD_KEY_IODEPTH, "does nothing with this ioengine, as in fio");
    else if (depth > 1 && spec->lookahead.distance == 0)
        set_aside(draft, FRD_KEY_IODEPTH,
                  "does nothing, as fio drains its queue before each thinktime");
}

static void place_in_order(const struct draft *draft, const struct frd_job *before)
{
    struct frd_job *const job = draft->job;
    const bool waits = draft->values[FRD_KEY_STONEWALL].number;

    snprintf(job->name, sizeof job->name, "%s", draft->section->name);
    job->group_reporting = draft->values[FRD_KEY_GROUP_REPORTING].number;
    if (before == NULL)
        return;
    job->number = before->number + 1;
    job->stage = before->stage + waits;
    job->group = before->group + (waits || draft->values[FRD_KEY_NEW_GROUP].number);
}

/* What only several sections together can get wrong. */
static bool check_together(const struct frd_job *jobs, uint32_t count, struct frd_error *error)
{
    uint64_t clients = jobs[0].spec.run.clients;

    for (const struct frd_job *job = jobs + 1; job < jobs + count; job++) {
        clients += job->spec.run.clients;
        if (frd_backend_has(job->spec.io.backend, FRD_VIRTUAL_TIME) && job->stage == job[-1].stage)
            return FRD_FAIL(error, FRD_IMPOSSIBLE,
                            "[%s] and [%s] run at once, and a simulated device serves one section; "
                            "add stonewall, or pick one with --section",
                            job[-1].name, job->name);
    }
    if (clients > FRD_JOB_LIMIT)
        return FRD_FAIL(error, FRD_INVALID, "too many jobs; the limit is %d, so lower --clients",
                        FRD_JOB_LIMIT);
    return count == 1 || jobs[0].spec.run.schedule[0] == '\0' ||
           FRD_FAIL(error, FRD_IMPOSSIBLE, "a schedule is of one section; pick one with --section");
}

bool frd_job_run_plan(struct frd_job_run *run, struct frd_error *error)
{
    const uint32_t count = run->jobfile.section_count;
    struct frd_job *const jobs = frd_allocate(count, sizeof *jobs, error);

    for (uint32_t i = 0; i < count && error->status == FRD_OK; i++) {
        const struct frd_section *const section = &run->jobfile.sections[i];
        const struct draft draft = {&run->jobfile, section, section->values, &jobs[i],
                                    &jobs[i].spec};

        jobs[i].spec = run->command;
        jobs[i].options = &run->options;
        place_in_order(&draft, i > 0 ? &jobs[i - 1] : NULL);
        find_replaced(&draft);
        choose_file(&draft, error);
        choose_sizes(&draft);
        choose_reads(&draft);
        choose_times(&draft);
        choose_backend(&draft);
        choose_depth(&draft);
        choose_ring(&draft);
        choose_cache(&draft);
    }
    if (error->status != FRD_OK || !check_together(jobs, count, error)) {
        free(jobs);
        return false;
    }
    run->jobs = jobs;
    run->job_count = count;
    return true;
}
