/* The steps that `foreread job` and `foreread fio` have in common. */
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "lib/run/run.h"
#include "tools/job/run.h"

/* A name stays where it is among the arguments. An empty one adds nothing. */
static bool parse_section(const struct frd_option *option, const char *text, void *field,
                          struct frd_error *error)
{
    const char **const names = field;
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

const struct frd_value_type frd_section_value = {parse_section, NULL};

void frd_job_explain(void)
{
    puts("A job may use:\n"
         "  name directory filename filename_format nrfiles openfiles file_service_type\n"
         "  opendir read_iolog replay_no_stall rwmixread blockalign continue_on_error\n"
         "  rw bs bsrange bssplit size filesize io_size number_ios offset offset_increment\n"
         "  loops runtime time_based ramp_time thinktime startdelay rate rate_iops\n"
         "  rate_min rate_iops_min rate_process flow exitall cpus_allowed\n"
         "  cpus_allowed_policy numjobs thread group_reporting new_group stonewall\n"
         "  ioengine iodepth iodepth_batch direct buffered invalidate fadvise_hint\n"
         "  norandommap randrepeat randseed random_distribution random_generator\n"
         "  force_async fixedbufs registerfiles sqthread_poll kb_base include ${VAR}\n"
         "There, units are fio's: 64k is 65,536 and 64KiB is 64,000.\n");
}

void frd_job_run_load(struct frd_job_run *run, struct frd_job_texts texts, struct frd_error *error)
{
    struct frd_watch watch = *console_watch();
    const struct frd_job_source source = frd_job_source_system(&watch);

    *error = run->command.error;
    texts.only = run->options.sections;
    if (!run->options.dry_run)
        frd_run_prepare_command(&run->command, &watch, error);
    frd_lift_soft_limits();
    if (error->status == FRD_OK && frd_jobfile_read(&run->jobfile, texts, &source, error) &&
        frd_job_run_plan(run, error))
        frd_job_run_find_inputs(run, &watch, error);
}

void frd_job_run_say_notes(const struct frd_job_run *run)
{
    for (const char *const *note = run->jobfile.notes; *note != NULL && run->job_count > 0; note++)
        console_note("%s", *note);
}

void frd_job_run_execute(struct frd_job_run *run, const struct frd_error *error)
{
    frd_job_run_stages(run, error, console_watch());
    console_clear_progress();
    for (enum frd_warning warning = 0; warning < FRD_WARN_COUNT; warning++)
        frd_warn(&run->total->warnings, warning, "%s", run->jobfile.warnings.messages[warning]);
}

void frd_job_run_say_warnings(const struct frd_job_run *run)
{
    if (run->result_count > 0)
        console_warn_all(&run->total->warnings);
}

int frd_job_run_finish(struct frd_job_run *run)
{
    const int status = console_finish(&run->total->error);

    frd_result_free(run->total);
    for (uint32_t i = 0; i < run->result_count; i++)
        frd_result_free(run->results[i]);
    frd_job_run_drop_jobs(run);
    frd_jobfile_free(&run->jobfile);
    return status;
}
