/* What a job file adds to the record: `params` over all its sections, `notes` and `jobs`. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/memory.h"
#include "lib/config/options.h"
#include "lib/record/record.h"
#include "tools/job/run.h"

/* Some of a run's sections. */
struct sections {
    const struct frd_job_run *run;
    uint32_t first;
    uint32_t count;
};

/* A spec that has the value that the sections agree on, or NULL if they do not. */
static const struct frd_spec *agreed_spec(struct sections sections, const struct frd_option *option)
{
    const struct frd_job_run *const run = sections.run;
    const bool is_offset = option->field_offset == offsetof(struct frd_spec, target.offset);
    const struct frd_spec *const first = &run->results[sections.first]->spec;

    for (uint32_t i = sections.first; i < sections.first + sections.count; i++) {
        const struct frd_spec *const spec = &run->results[i]->spec;
        if ((is_offset && run->jobs[i].shape.offset.is_percent) ||
            memcmp((const char *)spec + option->field_offset,
                   (const char *)first + option->field_offset, option->field_bytes) != 0)
            return NULL;
    }
    return first;
}

/* With no section to ask, a default that a section would have replaced is unknown. */
static const struct frd_spec *command_spec(const struct frd_job_run *run,
                                           const struct frd_option *option)
{
    const bool is_left_to_job =
        option->shown_default == frd_left_to_job && !frd_spec_has(&run->command, option->name);
    return is_left_to_job ? NULL : &run->command;
}

/* `file` is the job file, and `filename` the file that the sections read. */
static void write_files(struct sections sections, const struct frd_option *file,
                        struct frd_json *json)
{
    const struct frd_job_run *const run = sections.run;
    const char *filename = run->options.filename;

    if (sections.count > 0) {
        const struct frd_spec *const spec = agreed_spec(sections, file);
        filename = spec != NULL ? spec->target.file : NULL;
    }
    frd_option_write(file, &run->command, json);
    frd_job_options_write(&run->options, filename, json);
}

static void write_agreed_params(struct sections sections, struct frd_json *json)
{
    const struct frd_job_run *const run = sections.run;

    for (struct frd_option option = {0}; frd_option_next(run->command.program, &option);) {
        if (option.field_offset == offsetof(struct frd_spec, target.file))
            write_files(sections, &option, json);
        else
            frd_option_write(&option,
                             sections.count > 0 ? agreed_spec(sections, &option)
                                                : command_spec(run, &option),
                             json);
    }
}

static void write_params(const void *source, const struct frd_spec *spec, struct frd_json *json)
{
    (void)spec;
    const struct frd_job_run *const run = source;
    write_agreed_params((struct sections){run, 0, run->result_count}, json);
}

static void write_amount(struct frd_json *json, const char *key, struct frd_amount amount)
{
    if (amount.is_percent)
        frd_json_string(json, key, frd_text("%" PRIu64 "%%", amount.value));
    else
        frd_json_count(json, key, amount.value > 0 ? amount.value : FRD_UNKNOWN);
}

/* Each is null unless it is in effect, so that runs without it share cells with older ones. */
static void write_further_keys(const struct frd_job *job, const struct frd_section *section,
                               struct frd_json *json)
{
    static const struct {
        const char *name;
        enum frd_key key;
        bool is_text;
    } keys[] = {
        {"nrfiles", FRD_KEY_NRFILES, false},
        {"openfiles", FRD_KEY_OPENFILES, false},
        {"file_service_type", FRD_KEY_FILE_SERVICE_TYPE, true},
        {"filesize", FRD_KEY_FILESIZE, true},
        {"blockalign", FRD_KEY_BLOCKALIGN, false},
        {"replay_no_stall", FRD_KEY_REPLAY_NO_STALL, false},
        {"number_ios", FRD_KEY_NUMBER_IOS, false},
        {"random_generator", FRD_KEY_RANDOM_GENERATOR, true},
        {"startdelay_ns", FRD_KEY_STARTDELAY, false},
        {"rate", FRD_KEY_RATE, false},
        {"rate_iops", FRD_KEY_RATE_IOPS, false},
        {"rate_process", FRD_KEY_RATE_PROCESS, true},
        {"flow", FRD_KEY_FLOW, false},
        {"exitall", FRD_KEY_EXITALL, false},
        {"continue_on_error", FRD_KEY_CONTINUE_ON_ERROR, true},
        {"cpus_allowed", FRD_KEY_CPUS_ALLOWED, true},
        {"cpus_allowed_policy", FRD_KEY_CPUS_ALLOWED_POLICY, true},
    };

    for (size_t i = 0; i < FRD_COUNT_OF(keys); i++) {
        const struct frd_job_value *const value = &section->values[keys[i].key];
        const bool is_in_effect = value->key != NULL && job->replaced_by[keys[i].key] == NULL &&
                                  job->why_unused[keys[i].key] == NULL;
        if (keys[i].is_text)
            frd_json_string(json, keys[i].name, is_in_effect ? value->text : NULL);
        else
            frd_json_count(json, keys[i].name,
                           is_in_effect && value->number > 0 ? value->number : FRD_UNKNOWN);
    }
    frd_json_string(json, "random_distribution",
                    job->shape.skew.kind > FRD_SKEW_ZIPF
                        ? section->values[FRD_KEY_RANDOM_DISTRIBUTION].text
                        : NULL);
    if (job->shape.skip_bytes != 0)
        frd_json_int(json, "skip", job->shape.skip_bytes);
    else
        frd_json_null(json, "skip");
}

/* The section's settings that no option of ours can express. */
static void write_fio(const struct frd_job *job, const struct frd_section *section,
                      struct frd_json *json)
{
    const struct frd_spec *const spec = &job->spec;
    const struct frd_job_shape *const shape = &job->shape;
    const char *split = "";
    for (size_t i = 0; i < shape->share_count; i++)
        split = frd_join(
            split, ":",
            frd_text("%" PRIu32 "/%" PRIu32, shape->shares[i].bytes, shape->shares[i].percent));

    frd_json_open(json, "fio", '{');
    frd_json_string(json, "rw", shape->order == FRD_JOB_SEQUENTIAL ? "read" : "randread");
    frd_json_bool(json, "norandommap", shape->order >= FRD_JOB_UNIFORM);
    frd_json_real(json, "zipf",
                  shape->skew.kind == FRD_SKEW_ZIPF ? shape->skew.parameter : (double)NAN);
    frd_json_fact(json, "bssplit", split);
    write_amount(json, "size", shape->size);
    write_amount(json, "io_size", shape->io_size);
    write_amount(json, "offset", shape->offset);
    write_amount(json, "offset_increment", shape->increment);
    frd_json_bool(json, "time_based", shape->time_based);
    frd_json_bool(json, "invalidate", job->invalidate);
    frd_json_count(json, "ramp_time_ns", spec->run.ramp_ns);
    frd_json_count(json, "thinktime_ns", spec->consumer.think_ns);
    frd_json_count(json, "force_async", spec->io.options.async_every);
    write_further_keys(job, section, json);
    frd_json_close(json, '}');
}

static void write_facts(const void *source, struct frd_json *json)
{
    const struct frd_job_run *const run = source;

    if (run->arguments != NULL)
        frd_json_string(json, "arguments", run->arguments);
    frd_json_open(json, "notes", '[');
    for (const char *const *note = run->jobfile.notes; *note != NULL; note++)
        frd_json_string(json, NULL, *note);
    frd_json_close(json, ']');

    frd_json_open(json, "jobs", '[');
    for (uint32_t i = 0; i < run->result_count; i++) {
        const struct frd_job *const job = &run->jobs[i];
        frd_json_open(json, NULL, '{');
        frd_json_string(json, "name", job->name);
        frd_json_count(json, "stage", job->stage);
        frd_json_count(json, "group", job->group);
        frd_json_open(json, "params", '{');
        write_agreed_params((struct sections){run, i, 1}, json);
        frd_json_close(json, '}');
        write_fio(job, &run->jobfile.sections[i], json);
        frd_record_measurements(json, run->results[i]);
        frd_json_close(json, '}');
    }
    frd_json_close(json, ']');
}

struct frd_workload frd_job_run_workload(const struct frd_job_run *run)
{
    static const struct frd_workload_type type = {
        .evicts = true,
        .write_params = write_params,
        .write_facts = write_facts,
    };
    return (struct frd_workload){&type, run};
}
