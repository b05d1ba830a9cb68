#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/reader.h"
#include "lib/run/record.h"
#include "lib/run/run.h"
#include "tools/commands.h"
#include "tools/common/policy.h"
#include "tools/job/run.h"

#define LEFT_TO_JOB .shown_default = frd_left_to_job

/* clang-format off */
static const struct frd_option_change changes[] = {
    {"policy", .type = &policy_value},
    {"distance", LEFT_TO_JOB, .help = "the distance of fixed, and a cap on the others"},
    {"size", LEFT_TO_JOB, .help = "the region's length, and the amount read in each loop"},
    {"seed", LEFT_TO_JOB, .help = "fixes the random order"},
    {"backend", LEFT_TO_JOB}, {"direct", LEFT_TO_JOB}, {"block-size", LEFT_TO_JOB},
    {"offset", LEFT_TO_JOB}, {"loops", LEFT_TO_JOB}, {"time", LEFT_TO_JOB}, {"cache", LEFT_TO_JOB},
    {"advice", LEFT_TO_JOB}, {"clients", LEFT_TO_JOB}, {"order", LEFT_TO_JOB},
    {"async", LEFT_TO_JOB}, {"register-buffers", LEFT_TO_JOB}, {"register-files", LEFT_TO_JOB},
    {"sqpoll", LEFT_TO_JOB},
    {0},
};
/* clang-format on */

static const struct frd_program program = {
    .name = "job",
    .option_sets = FRD_OPTIONS_POLICY | FRD_OPTIONS_DEVICE,
    .changes = changes,
};

/* An empty name counts as given, so that it is refused and not passed over. */
static bool parse_filename(const struct frd_option *option, const char *text, void *field,
                           struct frd_error *error)
{
    struct frd_job_options *const options = field;
    const struct frd_option path = {option->name, .field_bytes = sizeof options->filename};

    options->has_filename = true;
    return frd_value_path.parse(&path, text, options->filename, error);
}

/* Each use adds a name, which stays where it is among the arguments. An empty one adds nothing. */
static bool parse_section(const struct frd_option *option, const char *text, void *field,
                          struct frd_error *error)
{
    const char **const names = ((struct frd_job_options *)field)->sections;
    size_t count = 0;

    while (names[count] != NULL && strcmp(names[count], text) != 0)
        count++;
    if (count == FRD_SECTION_LIMIT)
        return FRD_FAIL(error, FRD_INVALID, "%s: too many; the limit is %d", option->name,
                        FRD_SECTION_LIMIT);
    if (text[0] != '\0')
        names[count] = text;
    return true;
}

static const struct frd_value_type filename_value = {parse_filename, NULL};
static const struct frd_value_type section_value = {parse_section, NULL};

/* clang-format off */
static const struct frd_option options[] = {
    {"dry-run", NULL, NULL, "show how each value was understood, and read nothing",
     FRD_FIELD(frd_value_switch, struct frd_job_options, dry_run)},
    {"filename", "FILE", NULL, "read this, in place of each job's directory and filename",
     .type = &filename_value},
    {"section", "NAME", NULL, "run only this section; repeat it for several",
     .type = &section_value},
    {0},
};
/* clang-format on */

static void explain(void)
{
    puts("A job file may use:\n"
         "  name directory filename rw bs bsrange bssplit size io_size offset\n"
         "  offset_increment loops runtime time_based ramp_time thinktime numjobs thread\n"
         "  group_reporting new_group stonewall ioengine iodepth direct buffered\n"
         "  invalidate fadvise_hint norandommap randrepeat randseed random_distribution\n"
         "  force_async fixedbufs registerfiles sqthread_poll kb_base include ${VAR}\n"
         "There, units are fio's: 64k is 65,536 and 64KiB is 64,000.\n");
}

static void run_jobs(struct frd_job_run *run)
{
    struct frd_watch watch = *console_watch();
    const struct frd_job_source source = frd_job_source_system(&watch);
    struct frd_error error = run->command.error;

    frd_allow_many_files();
    if (!run->options.dry_run)
        frd_run_prepare_command(&run->command, &watch, &error);
    if (error.status == FRD_OK &&
        frd_jobfile_read(&run->jobfile, run->command.target.file, run->options.sections, &source,
                         &error) &&
        frd_job_run_plan(run, &error))
        for (const char *const *note = run->jobfile.notes; *note != NULL; note++)
            console_note("%s", *note);
    frd_job_run_stages(run, &error, &watch);
}

static int report(const struct frd_job_run *run, bool json)
{
    struct frd_result *const total = run->total;
    if (total == NULL)
        return console_finish(&(struct frd_error){FRD_IMPOSSIBLE, .message = "out of memory"});

    for (enum frd_warning warning = 0; warning < FRD_WARN_COUNT; warning++)
        frd_warn(&total->warnings, warning, "%s", run->jobfile.warnings.messages[warning]);
    console_clear_progress();
    if (json) {
        frd_result_write(total, stdout);
        putchar('\n');
    } else {
        frd_job_run_print(run);
    }
    if (run->result_count > 0)
        console_warn_all(&total->warnings);
    return console_finish(&total->error);
}

int job_main(int argc, char **argv)
{
    static struct frd_job_run run;
    const struct reader reader = {
        .program = &program,
        .usage = "foreread job [OPTION]... JOBFILE",
        .operands = {"file"},
        .about = "Runs the read jobs of a fio job file, with fio's meaning. It never creates,\n"
                 "extends or changes a file. Options given here override every job.",
        .examples = "  foreread job --dry-run reads.fio\n"
                    "  foreread job reads.fio --filename data\n"
                    "  foreread job reads.fio --backend fadvise --distance 16",
        .explain = explain,
        .options = options,
        .settings = &run.options,
    };

    const bool json = reader_parse(&reader, argc, argv, &run.command);
    run_jobs(&run);
    const int status = report(&run, json);

    frd_result_free(run.total);
    for (uint32_t i = 0; i < run.result_count; i++)
        frd_result_free(run.results[i]);
    free(run.jobs);
    frd_jobfile_free(&run.jobfile);
    return status;
}
