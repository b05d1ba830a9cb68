#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/reader.h"
#include "cli/text.h"
#include "lib/config/options.h"
#include "lib/run/run.h"
#include "tools/commands.h"
#include "tools/common/policy.h"
#include "tools/job/specs.h"

/* The result points to its notes, so it lasts as long as the program. */
static struct frd_jobfile jobfile;

static struct frd_result *run(const struct frd_spec *command, const struct frd_watch *watch)
{
    struct frd_spec whole = *command;
    struct frd_spec *sections = NULL;

    frd_allow_many_files();
    if (whole.error.status == FRD_OK && frd_jobfile_read(&jobfile, whole.target.file, whole.section,
                                                         &frd_job_source_system, &whole.error))
        sections = frd_jobfile_specs(&jobfile, command, &whole.error);
    for (const char *const *note = jobfile.notes; sections != NULL && *note != NULL; note++)
        console_note("%s", *note);

    struct frd_result *const result =
        frd_run_jobs(&whole, sections, sections != NULL ? jobfile.section_count : 0, watch);
    free(sections);
    if (result == NULL)
        return NULL;
    result->notes = jobfile.notes;
    for (enum frd_warning warning = 0; warning < FRD_WARN_COUNT; warning++)
        frd_warn(&result->warnings, warning, "%s", jobfile.warnings.messages[warning]);
    return result;
}

/* ---- --dry-run ---- */

static void print_values(const struct frd_section *section)
{
    for (enum frd_key key = 0; key < FRD_KEY_COUNT; key++) {
        const struct frd_job_value *const value = &section->values[key];
        if (value->key == NULL)
            continue;
        const int column =
            printf("  %s%s%s", value->key, value->text[0] != '\0' ? "=" : "", value->text);
        printf("%*s", column < 32 ? 34 - column : 2, "");
        frd_section_explain(section, key, stdout);
        printf("  (%s:%" PRIu64 ")\n", value->place.path, value->place.line);
    }
}

static void print_plan(const struct frd_result *job)
{
    const struct frd_spec *const spec = &job->spec;
    printf("  runs as   ");
    text_print_setup(spec);
    printf("  cache     %s%s, advice %s\n", frd_option_word(spec, "cache").text,
           spec->job.invalidate ? ", evicted before each loop" : "",
           frd_option_word(spec, "advice").text);
    if (job->region_bytes != FRD_UNKNOWN)
        printf("  region    %s bytes%s\n", frd_show_count(job->region_bytes).text,
               spec->run.clients > 1 ? " for all clients" : "");
}

static void print_dry_run(const struct frd_result *result)
{
    for (uint32_t i = 0; i < result->job_count; i++) {
        const struct frd_job *const job = &result->jobs[i]->spec.job;
        const bool follows = i > 0 && job->stage != result->jobs[i - 1]->spec.job.stage;
        printf("%s[%s]%s\n", i > 0 ? "\n" : "", job->name,
               i == 0    ? ""
               : follows ? " after those above"
                         : " beside the one above");
        print_values(&jobfile.sections[i]);
        print_plan(result->jobs[i]);
    }
}

/* ---- Each job's share ---- */

static void print_share(const char *name, struct frd_client_result share)
{
    const double seconds = (double)share.elapsed_ns / (double)FRD_SECOND_NS;
    printf("%s: %s accesses, %s in %s", name, frd_show_count(share.accesses).text,
           frd_show_bytes(share.bytes).text, frd_show_ns(share.elapsed_ns).text);
    if (share.elapsed_ns > 0)
        printf(", %s a second, %.1f MiB/s",
               frd_show_count((uint64_t)((double)share.accesses / seconds)).text,
               (double)share.bytes / (double)FRD_MIB / seconds);
    putchar('\n');
}

/* As fio does: a line for each client, or with group_reporting for each group. */
static void print_shares(const struct frd_result *result)
{
    for (uint32_t next = 0; next < result->job_count && result->client_count > 1;) {
        const struct frd_result *const first = result->jobs[next++];
        const struct frd_job *const job = &first->spec.job;
        if (!job->group_reporting) {
            for (uint32_t client = 0; client < first->client_count; client++) {
                char name[sizeof job->name + 16];
                snprintf(name, sizeof name, "%s.%" PRIu32, job->name, client);
                printf("  job       ");
                print_share(first->client_count > 1 ? name : job->name, first->clients[client]);
            }
            continue;
        }

        struct frd_client_result share = {0};
        for (next--; next < result->job_count && result->jobs[next]->spec.job.group == job->group;
             next++) {
            const struct frd_result *const member = result->jobs[next];
            share.elapsed_ns = frd_max(share.elapsed_ns, member->elapsed_ns);
            share.accesses += member->stats.counts.accesses;
            share.bytes += member->stats.counts.bytes;
        }
        if (first->ran) {
            printf("  group     ");
            print_share(job->name, share);
        }
    }
}

static void print(const struct frd_result *result)
{
    if (result->spec.dry_run)
        print_dry_run(result);
    else
        print_shares(result);
}

static void explain(void)
{
    puts("A job file may use:\n"
         "  name directory filename rw bs bsrange bssplit size io_size offset\n"
         "  offset_increment loops runtime time_based ramp_time thinktime numjobs thread\n"
         "  group_reporting new_group stonewall ioengine iodepth direct buffered\n"
         "  invalidate fadvise_hint norandommap randrepeat randseed random_distribution\n"
         "  force_async fixedbufs registerfiles sqthread_poll kb_base include ${VAR}\n"
         "There, units are fio's: 64k is 65,536 and 64KiB is 64,000.\n");
    policy_explain();
}

static const struct reader job = {
    .program = FRD_JOB,
    .usage = "foreread job [OPTION]... JOBFILE",
    .operands = {"file"},
    .about = "Runs the read jobs of a fio job file, with fio's meaning. It never creates,\n"
             "extends or changes a file. Options given here override every job.",
    .examples = "  foreread job --dry-run reads.fio\n"
                "  foreread job reads.fio --filename data\n"
                "  foreread job reads.fio --backend fadvise --distance 16",
    .explain = explain,
    .set = policy_spec_set,
    .run = run,
    .print = print,
};

int job_main(int argc, char **argv)
{
    return reader_main(&job, argc, argv);
}
