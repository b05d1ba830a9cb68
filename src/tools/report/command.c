#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/args.h"
#include "cli/console.h"
#include "lib/base/parameters.h"
#include "lib/base/userfile.h"
#include "tools/commands.h"
#include "tools/report/input/input.h"
#include "tools/report/results/formats.h"
#include "tools/report/schedule/formats.h"

/* In the order of --format's words. */
enum format {
    TEXT,
    MARKDOWN,
    CSV,
    HTML,
    SVG,
};

struct invocation {
    struct frd_report_options options;
    size_t baseline_count;
    enum format format;
    bool compare;
    struct frd_error error, no_plots;
};

enum {
    FLAG_FORMAT,
    FLAG_BASELINE,
    FLAG_COMPARE,
    FLAG_FAIL_SLOWER,
    FLAG_TITLE,
};

static const struct flag flags[] = {
    [FLAG_FORMAT] = {.name = "format",
                     .argument = "text|markdown|csv|html|svg",
                     .help = "svg is the main plot alone",
                     .preset = "text"},
    [FLAG_BASELINE] = {.name = "baseline",
                       .argument = "NAME=VALUE",
                       .help = "what times are relative to; repeatable",
                       .preset = "the smallest distance"},
    [FLAG_COMPARE] = {.name = "compare", .help = "set two files side by side, as before and after"},
    [FLAG_FAIL_SLOWER] =
        {.name = "fail-slower",
         .argument = "PERCENT",
         .help = "exit with 1 if a cell is that much slower than its baseline, beyond the "
                 "noise; with two files it implies --compare"},
    [FLAG_TITLE] = {.name = "title",
                    .argument = "TEXT",
                    .help = "the heading",
                    .preset = "the files' names"},
};

static void take_format(struct invocation *invocation, const char *value)
{
    const struct flag *const flag = &flags[FLAG_FORMAT];
    uint64_t index;
    if (frd_choice_find(flag->name, flag->argument, value, &index, &invocation->error))
        invocation->format = (enum format)index;
}

static void take_baseline(struct invocation *invocation, const char *value)
{
    if (value[0] == '=' || strchr(value, '=') == NULL)
        frd_error_set(&invocation->error, FRD_INVALID,
                      "baseline: cannot read '%.64s'; write NAME=VALUE, such as distance=0", value);
    else if (invocation->baseline_count == FRD_BASELINE_LIMIT)
        frd_error_set(&invocation->error, FRD_INVALID, "baseline: the limit is %d names",
                      FRD_BASELINE_LIMIT);
    else
        invocation->options.baselines[invocation->baseline_count++] = value;
}

static void take_percent(struct invocation *invocation, const char *value)
{
    char *end;
    invocation->options.slower_percent = strtod(value, &end);
    if (end == value || end != value + strspn(value, "0123456789.") ||
        (*end != '\0' && strcmp(end, "%") != 0))
        frd_error_set(&invocation->error, FRD_INVALID,
                      "fail-slower: cannot read '%.64s'; write a percentage such as 10 or 2.5",
                      value);
}

static void take(void *context, const struct flag *flag, const char *value)
{
    struct invocation *const invocation = context;
    if (flag == &flags[FLAG_FORMAT])
        take_format(invocation, value);
    else if (flag == &flags[FLAG_BASELINE])
        take_baseline(invocation, value);
    else if (flag == &flags[FLAG_COMPARE])
        invocation->compare = args_switch(flag, value, &invocation->error);
    else if (flag == &flags[FLAG_FAIL_SLOWER])
        take_percent(invocation, value);
    else
        invocation->options.title = value;
}

/* Merging a file with itself would double its repeats, and claim a certainty that is not there. */
static bool are_distinct(struct operands files, struct frd_error *error)
{
    for (size_t i = 0; i < files.count; i++)
        for (size_t j = 0; j < i; j++)
            if (frd_userfile_same(files.each[j], files.each[i]))
                return FRD_FAIL(error, FRD_INVALID, "%s and %s are the same file; name it once",
                                files.each[j], files.each[i]);
    return true;
}

static bool settle_mode(struct invocation *invocation, struct operands files)
{
    struct frd_error *const error = &invocation->error;
    const bool gated = !isnan(invocation->options.slower_percent);

    invocation->compare |= gated && files.count == 2;
    if (invocation->compare && files.count != 2)
        return FRD_FAIL(error, FRD_INVALID, "--compare takes two files: BEFORE and AFTER");
    if (invocation->compare && invocation->baseline_count > 0)
        return FRD_FAIL(error, FRD_INVALID,
                        "when two files are compared, the first is the baseline; drop --baseline");
    if (gated && !invocation->compare && invocation->baseline_count == 0)
        return FRD_FAIL(error, FRD_INVALID,
                        "--fail-slower needs two files, BEFORE and AFTER, or a --baseline");
    return invocation->compare || are_distinct(files, error);
}

static bool read_file(struct frd_input *input, const char *path, const char *side,
                      struct frd_error *error)
{
#ifdef FRD_HAVE_JANSSON
    const char *const name = frd_userfile_title(path);
    const size_t known = input->results.run_count + input->schedules.count;
    FILE *const file = frd_userfile_open(path, "a file of records, or a schedule", error);
    if (file == NULL)
        return false;

    if (frd_input_read(input, file, name, side, error) &&
        input->results.run_count + input->schedules.count == known) {
        if (side != NULL)
            frd_error_set(error, FRD_INVALID, "%s holds no records", name);
        else
            console_warn("%s holds no records", name);
    }
    frd_userfile_close(file);
    return error->status == FRD_OK;
#else
    (void)input, (void)path, (void)side;
    return FRD_FAIL(error, FRD_IMPOSSIBLE,
                    "report needs Jansson to read JSON, and this foreread was built without it; "
                    "install libjansson-dev ('make setup' does) and run make again");
#endif
}

static void write_report(struct frd_report *report, struct invocation *invocation)
{
    const enum format format = invocation->format;
    if (format == TEXT)
        frd_report_text(stdout, report);
    else if (format == MARKDOWN)
        frd_report_markdown(stdout, report);
    else if (format == CSV)
        frd_report_csv(stdout, report);
    else if (format == HTML)
        frd_report_html(stdout, report, &invocation->no_plots);
    else
        frd_report_svg(stdout, report, &invocation->error);
}

static void report_on_results(struct invocation *invocation, struct frd_results *results,
                              struct operands files)
{
    struct frd_error *const error = &invocation->error;
    struct frd_report report = {0};
    char title[2 * FRD_PATH_BYTES + 64];

    if (invocation->compare)
        snprintf(title, sizeof title, "%s (before) and %s (after)", files.each[0], files.each[1]);
    else if (files.count > 1)
        snprintf(title, sizeof title, "%s and %zu more, merged", files.each[0], files.count - 1);
    else
        snprintf(title, sizeof title, "%s", strcmp(files.each[0], "-") ? files.each[0] : "Results");
    struct frd_report_options options = invocation->options;
    options.title = options.title != NULL ? options.title : title;

    if (frd_report_build(&report, results, &options, error)) {
        write_report(&report, invocation);
        frd_report_gate(&report, error);
    }
    frd_report_free(&report);
}

static void report_on_schedules(struct invocation *invocation, struct frd_schedules *schedules)
{
    const enum format format = invocation->format;
    if (invocation->baseline_count > 0 || !isnan(invocation->options.slower_percent)) {
        frd_error_set(
            &invocation->error, FRD_INVALID,
            "%s is a schedule, and --baseline and --fail-slower need results, as from --json",
            schedules->each[0]->name);
        return;
    }
    if (!frd_schedules_describe(schedules, invocation->options.title, &invocation->error))
        return;

    if (format == TEXT)
        frd_schedules_text(stdout, schedules);
    else if (format == MARKDOWN)
        frd_schedules_markdown(stdout, schedules);
    else if (format == CSV)
        frd_schedules_csv(stdout, schedules);
    else if (format == HTML)
        frd_schedules_html(stdout, schedules, &invocation->no_plots);
    else
        frd_schedules_svg(stdout, schedules, &invocation->error);
}

static void report_on(struct invocation *invocation, struct operands files)
{
    struct frd_error *const error = &invocation->error;
    struct frd_input input = {0};

    for (size_t i = 0; i < files.count && error->status == FRD_OK; i++) {
        const char *const side = i == 0 ? "before" : "after";
        read_file(&input, files.each[i], invocation->compare ? side : NULL, error);
    }
    if (error->status == FRD_OK && input.schedules.count > 0)
        report_on_schedules(invocation, &input.schedules);
    else if (error->status == FRD_OK)
        report_on_results(invocation, &input.results, files);
    if (invocation->no_plots.status != FRD_OK)
        console_warn("the page has its tables, but plots are missing: %s",
                     invocation->no_plots.message);

    frd_schedules_free(&input.schedules);
    frd_results_free(&input.results);
}

int report_main(int argc, char **argv)
{
    struct invocation invocation = {.options.slower_percent = NAN};
    const struct command command = {
        .usage = "foreread report [OPTION]... RESULTS...\n"
                 "       foreread report [OPTION]... --compare BEFORE AFTER\n"
                 "       foreread report [OPTION]... SCHEDULE...",
        .about = "Groups the records that --json prints by what differs between them, and gives\n"
                 "each cell's median time, its 95% interval, and its time relative to a baseline.\n"
                 "An interval takes 5 runs. Several files are merged, unless they are compared.\n"
                 "Hosts, kernels, and real and simulated runs are never pooled. A file named -\n"
                 "is standard input.\n"
                 "\n"
                 "Files from --schedule give distance, reads in flight and stalls over time.",
        .statuses = "0 done, 1 --fail-slower found a regression, 2 bad input,\n"
                    "3 --fail-slower cannot judge a cell, or a library or tool is missing.",
        .examples =
            "  foreread report sweep.jsonl\n"
            "  foreread report --baseline backend=pread --format html sweep.jsonl >sweep.html\n"
            "  foreread report lab1.jsonl lab2.jsonl lab3.jsonl\n"
            "  foreread report --fail-slower 10 before.jsonl after.jsonl\n"
            "  foreread report --format svg pg18.schedule pg19.schedule >both.svg",
        .flags = flags,
        .flag_count = FRD_COUNT_OF(flags),
        .take = take,
        .context = &invocation,
    };
    const struct operands files = args_parse(&command, argc, argv, &invocation.error);
    if (args_expect(&command, files, 1, SIZE_MAX, &invocation.error) &&
        settle_mode(&invocation, files))
        report_on(&invocation, files);
    return console_finish(&invocation.error);
}
