#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/args.h"
#include "cli/console.h"
#include "lib/base/units.h"
#include "lib/base/userfile.h"
#include "lib/os/watched.h"
#include "tools/commands.h"
#include "tools/program/recording.h"

#define HEADINGS "file,offset,length,time,op,thread"

struct invocation {
    const char *path;
    struct frd_trace_options only;
    bool every_page;
};

struct writer {
    struct frd_output output;
    bool has_begun;
    uint64_t unnamable; /* rows whose file has a line break in its name, which a row cannot hold */
};

static const struct frd_option options[] = {
    {"output", "TRACE", "reads.csv", "the trace to write",
     FRD_FIELD(frd_value_text, struct invocation, path), .letter = 'o'},
    FRD_ONLY_OPTION(struct invocation, only),
    {"every-page", NULL, NULL,
     "turn readahead off for mapped files, so that each page that is touched faults",
     FRD_FIELD(frd_value_switch, struct invocation, every_page)},
    {0},
};

/* An earlier trace is replaced only once the command has started. */
static FILE *begin(struct writer *writer)
{
    if (!writer->has_begun && frd_output_begin(&writer->output) == 0)
        fputs(HEADINGS "\n", writer->output.stream);
    writer->has_begun = true;
    return writer->output.stream;
}

static void write_name(FILE *out, const char *name)
{
    if (strpbrk(name, ",\" \t") == NULL) {
        fputs(name, out);
        return;
    }
    putc('"', out);
    for (; *name != '\0'; putc(*name++, out))
        if (*name == '"')
            putc('"', out);
    putc('"', out);
}

static void write_row(void *context, const struct frd_trace_entry *entry)
{
    struct writer *const writer = context;
    FILE *const out = begin(writer);
    if (strpbrk(entry->path, "\n\r") != NULL) {
        writer->unnamable++;
        return;
    }
    write_name(out, entry->path);
    fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ".%09" PRIu64 ",%s,%" PRIu64 "\n",
            entry->offset, entry->length, entry->time_ns / FRD_SECOND_NS,
            entry->time_ns % FRD_SECOND_NS, frd_op_names[entry->op], entry->thread);
}

/* Rows leave whole, so the trace opens even if we are killed. */
static void flush(void *context)
{
    fflush(begin(context));
}

static bool open_trace(struct writer *writer, const char *path, struct frd_error *error)
{
    static char buffer[4 * FRD_MIB];
    if (strcmp(path, "-") == 0)
        return FRD_FAIL(error, FRD_INVALID,
                        "output: standard output is the command's; name a file");
    if (!frd_userfile_may_write(path, HEADINGS))
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: exists and is not a recording; name a new file with -o", path);

    const int cause =
        frd_output_open(&writer->output, path, FRD_OUTPUT_REPLACE, &(struct frd_watch){0});
    if (cause != 0)
        return FRD_FAIL(error, FRD_INVALID, "%s: cannot write it: %s", path, strerror(cause));
    setvbuf(writer->output.stream, buffer, _IOFBF, sizeof buffer);
    return true;
}

static void note_unseen(struct writer *writer, struct frd_warnings *warnings,
                        const struct frd_recording *recording)
{
    const char *const doubt = warnings->messages[FRD_WARN_READS_UNSEEN];
    if (recording->coverage.doubt[0] != '\0')
        frd_warn(warnings, FRD_WARN_READS_UNSEEN, "%s", recording->coverage.doubt);
    if (writer->unnamable > 0)
        frd_warn_further(warnings, FRD_WARN_READS_UNSEEN,
                         "The trace leaves out %s of files with a line break in their names",
                         frd_show_counted(writer->unnamable, "row").text);
    FILE *const out = begin(writer);
    if (doubt[0] != '\0')
        fprintf(out, FRD_TRACE_UNSEEN_COMMENT "%s\n", doubt);
}

/* Returns the command's status. */
static int record(const struct invocation *invocation, char *const *arguments,
                  struct frd_error *error)
{
    static struct frd_warnings warnings;
    struct writer writer = {0};
    struct frd_recording recording = {frd_preload_library(error),
                                      {write_row, &writer},
                                      flush,
                                      .wants_every_page = invocation->every_page};
    if (recording.library == NULL || !open_trace(&writer, invocation->path, error))
        return 0;

    frd_used_files_choose(&recording.files, &invocation->only);
    const bool has_run =
        frd_record_command(&recording, &(struct frd_command){arguments, NULL}, error);
    if (has_run)
        note_unseen(&writer, &warnings, &recording);
    const int cause = frd_output_close(&writer.output);
    if (cause != 0)
        frd_error_set(error, FRD_FAILED, "%s: the trace is cut short: %s", invocation->path,
                      strerror(cause));

    /* A script's standard error stays the command's alone, unless something is amiss. */
    if (error->status == FRD_OK && isatty(STDERR_FILENO))
        console_note("%s: %s", invocation->path, frd_recording_summary(&recording).text);
    console_warn_all(&warnings);
    frd_used_files_free(&recording.files);
    return recording.ending.status;
}

int record_main(int argc, char **argv)
{
    struct invocation invocation = {0};
    const struct command command = {
        .usage = "foreread record [OPTION]... -- COMMAND...",
        .about =
            "Runs COMMAND, and writes its reads, its faults on mapped files and its own hints\n"
            "to a CSV file, for foreread prefetch or foreread replay. It needs no root, and\n"
            "warns of reading that it could not see. Record mapped files cold.",
        .statuses = "COMMAND's, or 128 + the signal that ended it; 126 or 127 if it could not\n"
                    "start; 1 the trace was lost, 2 bad input, 3 impossible here.",
        .examples = "  foreread record -o app.csv -- sqlite3 app.db 'SELECT ...'\n"
                    "  foreread record --only /srv/db -- ./nightly.sh",
        .options = options,
        .settings = &invocation,
        .command_operand = 1,
    };
    struct frd_error error = {0};
    const struct operands operands = args_parse(&command, argc, argv, &error);
    const int status = args_expect(&command, operands, 1, SIZE_MAX, &error)
                           ? record(&invocation, operands.each, &error)
                           : 0;
    const int own_status = console_finish(&error);
    return status != 0 ? status : own_status;
}
