#include "cli/reader.h"

#include "cli/args.h"
#include "cli/console.h"
#include "cli/text.h"
#include "lib/config/options.h"

struct invocation {
    const struct reader *reader;
    struct frd_spec spec;
    bool json;
};

static void take(void *context, const struct flag *flag, const char *value)
{
    struct invocation *const invocation = context;
    if (invocation->reader->set != NULL)
        invocation->reader->set(&invocation->spec, flag->name, value);
    else
        frd_spec_set(&invocation->spec, flag->name, value);
}

static size_t list_flags(const struct reader *reader, struct flag *flags)
{
    size_t count = 0;
    for (; reader->flags != NULL && reader->flags[count].name != NULL; count++)
        flags[count] = reader->flags[count];
    for (const struct frd_option *option = frd_options; option->name != NULL; option++)
        if (option->help != NULL && frd_option_applies(option, reader->program))
            flags[count++] = (struct flag){
                option->name, option->argument, option->help,
                option->job_decides && reader->program == FRD_JOB ? "the job's" : option->preset,
                option->letter};
    return count;
}

static void explain(const void *context)
{
    const struct reader *const reader = ((const struct invocation *)context)->reader;
    if (reader->explain != NULL)
        reader->explain();
    printf("Backends:");
    for (const struct frd_backend *const *backend = frd_backends; *backend != NULL; backend++)
        printf(" %s%s%c", (*backend)->name,
               (*backend)->missing_library != NULL ? " (not built)" : "",
               backend[1] != NULL ? ',' : '.');
    puts("\nSizes: 512, 8K, 1.5G (powers of 1024). Counts: 100000, 100_000, 1e5, 100k.\n"
         "Times need a unit: ns, us, ms, s or m.\n");
}

static void parse(const struct reader *reader, int argc, char **argv, struct invocation *invocation)
{
    struct frd_spec *const spec = &invocation->spec;
    struct flag flags[ARGS_FLAG_LIMIT];
    const struct command command = {
        .usage = reader->usage,
        .about = reader->about,
        .explain = explain,
        .examples = reader->examples,
        .flags = flags,
        .flag_count = list_flags(reader, flags),
        .take = take,
        .context = invocation,
        .json = &invocation->json,
    };
    const struct operands operands = args_parse(&command, argc, argv, &spec->error);

    size_t taken = 0;
    for (; taken < operands.count && reader->operands[taken] != NULL; taken++) {
        const char *const name = reader->operands[taken];
        if (frd_spec_has(spec, name))
            frd_error_set(&spec->error, FRD_INVALID,
                          "%s is given twice, as '%.64s' and as --%s; drop one", name,
                          operands.each[taken], name);
        frd_spec_set(spec, name, operands.each[taken]);
    }
    const bool reads_only_data = reader->load == NULL && reader->run == NULL;
    const bool needs_no_file = reads_only_data && frd_backend_has(spec->io.backend, FRD_NO_FILE);
    args_expect(&command, operands, needs_no_file ? 0 : 1, taken, &spec->error);
}

int reader_main(const struct reader *reader, int argc, char **argv)
{
    struct invocation invocation = {.reader = reader};
    if (reader->program < FRD_STREAM) /* the others are commands of foreread */
        console_start(frd_program_name(reader->program));
    frd_spec_init(&invocation.spec, reader->program);
    parse(reader, argc, argv, &invocation);

    const struct frd_watch *const watch = console_watch();
    if (reader->load != NULL && invocation.spec.error.status == FRD_OK) {
        frd_allow_many_files();
        reader->load(&invocation.spec, watch);
    }
    struct frd_result *const result =
        (reader->run != NULL ? reader->run : frd_run_watched)(&invocation.spec, watch);
    if (result == NULL)
        return console_finish(&(struct frd_error){FRD_IMPOSSIBLE, .message = "out of memory"});
    console_clear_progress();

    if (invocation.json) {
        frd_result_write(result, stdout);
        putchar('\n');
    } else if (result->ran) {
        text_print_summary(result);
        if (reader->print != NULL)
            reader->print(result);
        text_print_histograms(result);
    } else if (result->spec.dry_run) {
        reader->print(result);
    }
    if (result->ran || result->job_count > 0)
        console_warn_all(&result->warnings);

    const int status = console_finish(&result->error);
    frd_result_free(result);
    return status;
}
