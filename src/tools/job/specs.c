/* From a job file's sections to jobs. */

#include <stdlib.h>
#include <string.h>

#include "cli/memory.h"
#include "lib/config/options.h"
#include "tools/job/draft.h"
#include "tools/job/run.h"

_Static_assert(sizeof((struct frd_job){0}.name) > FRD_JOB_NAME_LIMIT_BYTES, "every name fits");

/* The option of the command line that takes each key's place. */
static const char *const rivals[FRD_KEY_COUNT] = {
    [FRD_KEY_BS] = "block-size",
    [FRD_KEY_BSRANGE] = "block-size",
    [FRD_KEY_BSSPLIT] = "block-size",
    [FRD_KEY_SIZE] = "size",
    [FRD_KEY_OFFSET] = "offset",
    [FRD_KEY_LOOPS] = "loops",
    [FRD_KEY_RUNTIME] = "time",
    [FRD_KEY_RATE] = "rate",
    [FRD_KEY_RATE_IOPS] = "rate",
    [FRD_KEY_RATE_PROCESS] = "rate",
    [FRD_KEY_CPUS_ALLOWED] = "cpus",
    [FRD_KEY_CPUS_ALLOWED_POLICY] = "cpus",
    [FRD_KEY_NUMJOBS] = "clients",
    [FRD_KEY_BATCH_SUBMIT] = "batch",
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
    for (enum frd_key key = FRD_KEY_DIRECTORY;
         key <= FRD_KEY_NRFILES && draft->job->options->has_filename; key++)
        replaced_by[key] = "filename";
}

static void choose_times(const struct draft *draft, struct frd_error *error)
{
    const struct frd_job_value *const values = draft->values;
    struct frd_spec *const spec = draft->spec;

    if (is_left_to_job(draft, FRD_KEY_LOOPS))
        spec->pattern.loops = frd_max(values[FRD_KEY_LOOPS].number, 1);
    if (is_left_to_job(draft, FRD_KEY_RUNTIME))
        spec->run.time_ns = values[FRD_KEY_RUNTIME].number;
    draft->job->shape.time_based = values[FRD_KEY_TIME_BASED].number && spec->run.time_ns > 0;
    if (values[FRD_KEY_TIME_BASED].number && spec->run.time_ns == 0)
        set_aside(draft, FRD_KEY_TIME_BASED, "does nothing without a runtime, as in fio");
    /* In fio, randseed turns randrepeat off, and a timed job wraps round with no new seed. */
    draft->job->shape.repeats_order = values[FRD_KEY_RANDREPEAT].number &&
                                      values[FRD_KEY_RANDSEED].key == NULL &&
                                      !draft->job->shape.time_based;
    if (draft->job->shape.time_based && values[FRD_KEY_NUMBER_IOS].number > 0)
        set_aside(draft, FRD_KEY_NUMBER_IOS, "does nothing with time_based, as in fio");
    spec->run.ramp_ns = values[FRD_KEY_RAMP_TIME].number;
    if (spec->run.ramp_ns > 0 && !draft->job->shape.time_based &&
        values[FRD_KEY_NUMBER_IOS].number > 0)
        frd_place_refuse(values[FRD_KEY_NUMBER_IOS].place, error,
                         "number_ios: fio counts it anew after ramp_time, and foreread cannot; "
                         "write io_size or runtime");
    spec->run.skips_errors = values[FRD_KEY_CONTINUE_ON_ERROR].number >= FRD_TOLERATE_READ;
    spec->consumer.think_ns = values[FRD_KEY_THINKTIME].number;
}

static void choose_rate(const struct draft *draft, struct frd_error *error)
{
    const struct frd_job_value *const values = draft->values;
    const uint32_t least = draft->job->shape.sizes.min_bytes;
    const double per_second =
        (double)values[FRD_KEY_RATE].number / least + (double)values[FRD_KEY_RATE_IOPS].number;

    if (values[FRD_KEY_RATE].number > 0 && values[FRD_KEY_RATE_IOPS].number > 0)
        frd_place_refuse(values[FRD_KEY_RATE].place, error,
                         "as in fio, a job takes rate or rate_iops, and not both");
    if (per_second > 0 && is_left_to_job(draft, FRD_KEY_RATE))
        draft->spec->run.pace = (struct frd_pace){
            (double)FRD_SECOND_NS / per_second, .is_even = values[FRD_KEY_RATE_PROCESS].number == 0,
            .gap_bytes = values[FRD_KEY_RATE].number > 0 ? least : 0};
    draft->job->least_bytes_per_second = values[FRD_KEY_RATE_MIN].number;
    draft->job->least_reads_per_second = values[FRD_KEY_RATE_IOPS_MIN].number;
}

/* The keys by which a section bears on those beside it. A simulated one has none beside it. */
static void choose_company(const struct draft *draft, struct frd_flow *flow)
{
    const bool is_simulated = frd_backend_has(draft->spec->io.backend, FRD_VIRTUAL_TIME);
    const enum frd_key keys[] = {FRD_KEY_STARTDELAY, FRD_KEY_FLOW};

    for (size_t i = 0; i < FRD_COUNT_OF(keys) && is_simulated; i++)
        if (draft->values[keys[i]].number > 0)
            set_aside(draft, keys[i], "does nothing in virtual time");
    if (is_simulated)
        return;
    draft->spec->run.delay_ns = draft->values[FRD_KEY_STARTDELAY].number;
    draft->job->flow_weight = draft->values[FRD_KEY_FLOW].number;
    draft->job->flow = draft->job->flow_weight > 0 ? flow : NULL;
}

/* The engine pins each client to one CPU of the list, and a client that shares them then widens
 * that. */
static void choose_cpus(const struct draft *draft, struct frd_error *error)
{
    const struct frd_job_value *const value = &draft->values[FRD_KEY_CPUS_ALLOWED];
    const struct frd_option option = frd_option_find(draft->spec->program, "cpus");
    struct frd_error cause = {0};

    if (value->key == NULL || !is_left_to_job(draft, FRD_KEY_CPUS_ALLOWED))
        return;
    if (strcmp(value->text, "all") == 0)
        frd_thread_cpus(&draft->spec->io.options.cpus);
    else if (!frd_option_parse(&option, draft->spec, value->text, &cause))
        frd_place_refuse(value->place, error,
                         "cpus_allowed=%.100s: write CPUs and ranges of them, such as 0,2-5",
                         value->text);
    if (draft->values[FRD_KEY_CPUS_ALLOWED_POLICY].number == 0)
        draft->job->shared_cpus = draft->spec->io.options.cpus;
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
        spec->target.advice = hint == FRD_HINT_BY_PATTERN && job->shape.order == FRD_JOB_SEQUENTIAL
                                  ? FRD_ADVICE_SEQUENTIAL
                                  : advice[hint];
    if (!frd_spec_has(spec, "cache"))
        spec->target.cache.state =
            draft->values[FRD_KEY_INVALIDATE].number ? FRD_CACHE_COLD : FRD_CACHE_KEEP;
    job->invalidate = draft->values[FRD_KEY_INVALIDATE].number &&
                      spec->target.cache.state == FRD_CACHE_COLD && uses_cache;
    /* fio cannot evict the pages that it has mapped, and direct reads bring none in. */
    job->evicts_again = job->invalidate &&
                        draft->values[FRD_KEY_IOENGINE].number != FRD_ENGINE_MMAP &&
                        !(job->shape.time_based && spec->io.direct);
    if (!uses_cache)
        job->why_unused[FRD_KEY_FADVISE_HINT] = job->why_unused[FRD_KEY_INVALIDATE] =
            "does nothing: this backend has no page cache";
    else if (draft->values[FRD_KEY_INVALIDATE].number && !job->invalidate)
        job->replaced_by[FRD_KEY_INVALIDATE] = "cache";
    if (job->invalidate && job->shape.order >= FRD_JOB_UNIFORM && spec->pattern.loops > 1 &&
        is_left_to_job(draft, FRD_KEY_LOOPS))
        note(
            draft, FRD_KEY_LOOPS,
            "is one long loop with norandommap or a distribution, and evicts only once, as in fio");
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

static const struct frd_backend *backend_of_engine(const struct draft *draft)
{
    static const char *const backends[] = {
        [FRD_ENGINE_PSYNC] = "pread",       [FRD_ENGINE_SYNC] = "pread",
        [FRD_ENGINE_PVSYNC] = "pread",      [FRD_ENGINE_PVSYNC2] = "pread",
        [FRD_ENGINE_NULL] = "null",         [FRD_ENGINE_LIBAIO] = "libaio",
        [FRD_ENGINE_IO_URING] = "io_uring", [FRD_ENGINE_MMAP] = "mmap",
        [FRD_ENGINE_AIO] = "libaio",        [FRD_ENGINE_POSIXAIO] = "posix_aio",
    };
    return frd_backend_named(backends[draft->values[FRD_KEY_IOENGINE].number]);
}

static void choose_backend(const struct draft *draft)
{
    struct frd_spec *const spec = draft->spec;
    const uint64_t engine = draft->values[FRD_KEY_IOENGINE].number;

    if (is_left_to_job(draft, FRD_KEY_IOENGINE)) {
        spec->io.backend = backend_of_engine(draft);
        if (engine != FRD_ENGINE_PSYNC && frd_backend_has(spec->io.backend, FRD_ONLY_PREADS))
            note(draft, FRD_KEY_IOENGINE, "makes the same reads here, each with one pread");
        if (engine == FRD_ENGINE_MMAP)
            note(draft, FRD_KEY_IOENGINE, "touches each page here, where fio copies the block");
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

/* A job that runs on its own engine makes fio's calls, so that its latencies are fio's. */
static void choose_manner(const struct draft *draft, uint32_t own_batch)
{
    const struct frd_job_value *const values = draft->values;
    struct frd_spec *const spec = draft->spec;
    if (spec->io.backend != backend_of_engine(draft) || spec->io.order != FRD_ORDER_COMPLETION) {
        if (values[FRD_KEY_BATCH_COMPLETE_MAX].number > 1)
            set_aside(draft, FRD_KEY_BATCH_COMPLETE_MAX,
                      "does nothing but with fio's own queue, in completion order");
        return;
    }

    if (is_left_to_job(draft, FRD_KEY_BATCH_SUBMIT))
        spec->io.batch = own_batch;
    uint64_t reaps = frd_max(values[FRD_KEY_BATCH_COMPLETE_MIN].number,
                             values[FRD_KEY_BATCH_COMPLETE_MAX].number);
    /* A batch fills only if as many reads are reaped together, and --batch is meant to fill. */
    if (spec->io.batch != own_batch)
        reaps = frd_max(reaps, spec->io.batch);
    spec->io.options.fio = (struct frd_fio_manner){
        .applies = true, .submits = spec->io.batch, .reaps = (uint32_t)frd_max(reaps, 1)};
}

static void choose_batches(const struct draft *draft)
{
    const struct frd_job_value *const values = draft->values;
    const uint64_t depth = values[FRD_KEY_IODEPTH].number,
                   asked = values[FRD_KEY_BATCH_SUBMIT].number;
    const uint32_t batch = (uint32_t)(asked == 0 ? depth : frd_min(asked, depth));
    const bool queues = frd_backend_has(draft->spec->io.backend, FRD_ASYNCHRONOUS);

    if (values[FRD_KEY_BATCH_SUBMIT].key != NULL && is_left_to_job(draft, FRD_KEY_BATCH_SUBMIT)) {
        if (queues)
            draft->spec->io.batch = batch;
        else if (asked != 1)
            set_aside(draft, FRD_KEY_BATCH_SUBMIT, "does nothing without an asynchronous backend");
    }
    choose_manner(draft, batch);
    if (values[FRD_KEY_BATCH_COMPLETE_MIN].number > 1)
        note(draft, FRD_KEY_BATCH_COMPLETE_MIN,
             "only lets so many reads be reaped at once: foreread waits for one");
    if (values[FRD_KEY_IODEPTH_LOW].number > 1)
        set_aside(draft, FRD_KEY_IODEPTH_LOW, "is passed over: foreread keeps the queue full");
    if (values[FRD_KEY_IO_SUBMIT_MODE].number != 0)
        set_aside(
            draft, FRD_KEY_IO_SUBMIT_MODE,
            "is passed over: each client submits its own reads, and keeps its rate while it waits");
}

static void pass_over_outputs(const struct draft *draft)
{
    for (enum frd_key key = FRD_KEY_WRITE_LAT_LOG; key < FRD_KEY_COUNT; key++) {
        if (draft->values[key].key == NULL)
            continue;
        draft->job->why_unused[key] = "only shapes the output of 'foreread fio'";
        frd_jobfile_note(draft->jobfile, draft->values[key].place, "%s is passed over: it %s",
                         draft->values[key].key, draft->job->why_unused[key]);
    }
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

/* Keys of one section that reach the others. */
static void spread(const struct frd_jobfile *jobfile, struct frd_job *jobs)
{
    bool stops_others = false, confines = false;
    for (uint32_t i = 0; i < jobfile->section_count; i++) {
        stops_others |= jobfile->sections[i].values[FRD_KEY_EXITALL].number != 0;
        confines |= jobs[i].spec.io.options.cpus.count > 0;
    }
    for (uint32_t i = 0; i < jobfile->section_count; i++) {
        jobs[i].spec.run.stops_others = stops_others;
        /* Its threads would inherit the CPUs of the first section's. */
        if (confines && jobs[i].spec.io.options.cpus.count == 0)
            frd_thread_cpus(&jobs[i].shared_cpus);
    }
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
        if (job->spec.run.stops_others && job->stage == job[-1].stage &&
            job->group != job[-1].group)
            return FRD_FAIL(
                error, FRD_INVALID,
                "[%s]: fio's exitall stops one group, and foreread's would stop all that "
                "run at once; remove exitall or new_group",
                job->name);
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
    struct frd_job *const jobs = frd_new(count, sizeof *jobs);

    for (uint32_t i = 0; i < count && error->status == FRD_OK; i++) {
        const struct frd_section *const section = &run->jobfile.sections[i];
        const struct draft draft = {&run->jobfile, section, section->values, &jobs[i],
                                    &jobs[i].spec};

        jobs[i].spec = run->command;
        jobs[i].options = &run->options;
        place_in_order(&draft, i > 0 ? &jobs[i - 1] : NULL);
        find_replaced(&draft);
        frd_draft_reads(&draft, error);
        choose_times(&draft, error);
        choose_backend(&draft);
        choose_depth(&draft);
        choose_batches(&draft);
        choose_ring(&draft);
        choose_cache(&draft);
        choose_rate(&draft, error);
        choose_company(&draft, &run->flow);
        choose_cpus(&draft, error);
        if (!run->options.has_fio_outputs)
            pass_over_outputs(&draft);
    }
    if (error->status == FRD_OK)
        spread(&run->jobfile, jobs);
    if (error->status != FRD_OK || !check_together(jobs, count, error)) {
        free(jobs);
        return false;
    }
    run->jobs = jobs;
    run->job_count = count;
    return true;
}
