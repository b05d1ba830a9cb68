#include <math.h>

#include "cli/args.h"
#include "cli/console.h"
#include "tools/wal/command.h"
#include "tools/wal/follow/follow.h"
#include "tools/wal/log/lsn.h"

#define DEFAULT_WINDOW_BYTES (16 * FRD_MIB)
#define REDRAW_NS (200 * FRD_MILLISECOND_NS)

struct invocation {
    struct frd_follow_options options;
    struct frd_follow_result result;
    const struct frd_watch *watch;
    uint64_t progress_ns; /* 0: only on a terminal */
    uint64_t shown_ns;
    bool json;
};

enum {
    FLAG_WINDOW,
    FLAG_START,
    FLAG_DBNAME,
    FLAG_NO_CONNECT,
    FLAG_WAL_DIR,
    FLAG_TIME,
    FLAG_PROGRESS,
    FLAG_LABEL,
};

static const struct flag flags[] = {
    [FLAG_WINDOW] = {.name = "window",
                     .argument = "SIZE",
                     .help = "hint at most this much WAL ahead of replay",
                     .preset = "16M"},
    [FLAG_START] = {.name = "start",
                    .argument = "LSN",
                    .help = "hint nothing before this",
                    .preset = "the replay position"},
    [FLAG_DBNAME] = {.name = "dbname",
                     .letter = 'd',
                     .argument = "CONNINFO",
                     .help = "a database, connection string or URI",
                     .preset = "PGHOST, PGPORT and libpq's other settings"},
    [FLAG_NO_CONNECT] = {.name = "no-connect", .help = "never connect; pace from outside"},
    [FLAG_WAL_DIR] = {.name = "wal-dir",
                      .argument = "DIR",
                      .help = "read the WAL from this archive",
                      .preset = "DATADIR/pg_wal"},
    [FLAG_TIME] = {.name = "time", .argument = "TIME", .help = "stop after this long"},
    [FLAG_PROGRESS] = {.name = "progress",
                       .argument = "TIME",
                       .help = "print a line of progress this often, on a terminal or not"},
    [FLAG_LABEL] = {.name = "label",
                    .argument = "NAME=VALUE",
                    .help = "carried into the record; repeatable"},
};

static void take(void *context, const struct flag *flag, const char *value)
{
    static const struct frd_quantity window = {FRD_UNIT_BYTES, 1, FRD_TIB};
    static const struct frd_quantity duration = {FRD_UNIT_NS, FRD_MILLISECOND_NS, INT64_MAX};
    struct invocation *const invocation = context;
    struct frd_follow_options *const options = &invocation->options;
    struct frd_error *const error = &invocation->result.error;

    if (flag == &flags[FLAG_WINDOW])
        frd_parse(window, flag->name, value, &options->window_bytes, error);
    else if (flag == &flags[FLAG_START])
        frd_lsn_parse(flag->name, value, &options->start_lsn, error);
    else if (flag == &flags[FLAG_DBNAME])
        options->conninfo = value;
    else if (flag == &flags[FLAG_NO_CONNECT])
        options->connects = !args_switch(flag, value, error);
    else if (flag == &flags[FLAG_WAL_DIR])
        options->wal_directory = value;
    else if (flag == &flags[FLAG_TIME])
        frd_parse(duration, flag->name, value, &options->time_ns, error);
    else if (flag == &flags[FLAG_PROGRESS])
        frd_parse(duration, flag->name, value, &invocation->progress_ns, error);
    else
        frd_labels_add(&options->labels, value, error);
}

static void note(const char *message)
{
    console_note("%s", message);
}

static void tick(const struct frd_follow_result *result, void *context)
{
    struct invocation *const invocation = context;
    const bool in_lines = invocation->progress_ns != 0;
    if (result->elapsed_ns - invocation->shown_ns <
        (in_lines ? invocation->progress_ns : REDRAW_NS))
        return;
    invocation->shown_ns = result->elapsed_ns;

    char line[160];
    if (result->replay_lsn == FRD_UNKNOWN)
        snprintf(line, sizeof line, "waiting, %s hints", frd_show_count(result->hints).text);
    else
        snprintf(line, sizeof line, "replay at %s, read to %s, %s hints",
                 frd_show_lsn(result->replay_lsn).text, frd_show_lsn(result->read_lsn).text,
                 frd_show_count(result->hints).text);
    if (in_lines)
        fprintf(stderr, "foreread: %s\n", line);
    else if (invocation->watch->progress != NULL)
        invocation->watch->progress(line, NAN);
}

static void print_summary(const struct frd_follow_options *options,
                          const struct frd_follow_result *result)
{
    printf("wal follow %s: PostgreSQL %u, window %s\n", options->directory, (unsigned)result->major,
           frd_show_bytes(options->window_bytes).text);
    printf("  time      %s (CPU: %s user, %s system)\n", frd_show_ns(result->elapsed_ns).text,
           frd_show_ns(result->usage.user_ns).text, frd_show_ns(result->usage.system_ns).text);
    for (enum frd_pace_source source = 0; source < FRD_PACE_SOURCES; source++)
        if (result->source_ns[source] > 0)
            printf("  position  from %s for %s\n", frd_pace_source_name(source),
                   frd_show_ns(result->source_ns[source]).text);
    printf("  WAL       %s records, %s block references\n", frd_show_count(result->records).text,
           frd_show_count(result->references).text);
    printf("  hints     %s made, %s failed", frd_show_count(result->hints).text,
           frd_show_count(result->failed_hints).text);
    if (result->usage.device_bytes != FRD_UNKNOWN)
        printf("; %s from the device, WAL included",
               frd_show_bytes(result->usage.device_bytes).text);
    printf("\n  skipped   %s\n", wal_show_skips(result->skipped));
    printf("  replay    overtook it %s times, by %s in all; went back %s times\n",
           frd_show_count(result->overtaken).text, frd_show_bytes(result->overtaken_bytes).text,
           frd_show_count(result->rewinds).text);
}

int wal_follow_main(int argc, char **argv)
{
    struct invocation invocation = {.options = {.connects = true,
                                                .window_bytes = DEFAULT_WINDOW_BYTES,
                                                .start_lsn = FRD_UNKNOWN,
                                                .time_ns = FRD_UNKNOWN}};
    const struct command command = {
        .usage = "foreread wal follow [OPTION]... DATADIR",
        .about = "Runs beside a recovering PostgreSQL server until interrupted, and hints the\n"
                 "blocks that replay is about to read. It learns the replay position through\n"
                 "libpq, or else from outside. It never evicts, and never writes in DATADIR.",
        .examples = "  foreread wal follow /var/lib/postgresql/15/main\n"
                    "  foreread wal follow standby --window 4M -d 'port=5433 dbname=postgres'\n"
                    "  foreread wal follow crashed --no-connect --time 10m --json",
        .flags = flags,
        .flag_count = FRD_COUNT_OF(flags),
        .take = take,
        .context = &invocation,
        .json = &invocation.json,
    };
    struct frd_follow_options *const options = &invocation.options;
    struct frd_follow_result *const result = &invocation.result;

    frd_follow_result_start(result);
    const struct operands operands = args_parse(&command, argc, argv, &result->error);
    if (!options->connects && options->conninfo != NULL)
        frd_error_set(&result->error, FRD_IMPOSSIBLE, "--dbname cannot go with --no-connect");
    if (args_expect(&command, operands, 1, 1, &result->error)) {
        options->directory = operands.each[0];
        invocation.watch = console_watch();
        frd_follow(options,
                   &(struct frd_follow_listener){invocation.watch, note, console_warn_coded, tick,
                                                 &invocation},
                   result);
    }

    console_clear_progress();
    if (invocation.json)
        frd_follow_write(options, result, stdout);
    else if (result->ran)
        print_summary(options, result);
    return console_finish(&result->error);
}
