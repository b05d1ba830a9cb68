#include "cmd/foreread/wal.h"

#include <stdio.h>
#include <string.h>

#include "cmd/console.h"
#include "cmd/foreread/commands.h"

static const struct {
    const char *name;
    const char *summary;
    int (*main)(int argc, char **argv);
} actions[] = {
    {"list", "print the blocks that the WAL names", wal_list_main},
    {"replay", "time the reads that recovery would make", wal_replay_main},
    {"follow", "hint blocks ahead of a recovering server", wal_follow_main},
};

const struct flag wal_stretch_flags[] = {
    {"start", "LSN", .help = "where to start (default: the last checkpoint's redo position)"},
    {"end", "LSN", .help = "take only the records that end by here (default: all)"},
    {"wal-dir", "DIR", .help = "an archive of segments, in place of DATADIR/pg_wal"},
    {0},
};

bool wal_stretch_set(struct frd_wal_stretch *stretch, const char *name, const char *value,
                     struct frd_error *error)
{
    if (strcmp(name, "start") == 0)
        frd_lsn_parse(name, value, &stretch->start_lsn, error);
    else if (strcmp(name, "end") == 0)
        frd_lsn_parse(name, value, &stretch->options.end_lsn, error);
    else if (strcmp(name, "wal-dir") == 0)
        stretch->options.wal_directory = value;
    else
        return false;
    return true;
}

int wal_main(int argc, char **argv)
{
    char about[1024];
    size_t used = (size_t)snprintf(about, sizeof about,
                                   "Commands for PostgreSQL 13 to 18, each with its own --help:");
    for (size_t i = 0; i < FRD_COUNT_OF(actions); i++) {
        if (argc > 1 && strcmp(argv[1], actions[i].name) == 0)
            return actions[i].main(argc - 1, argv + 1);
        used += (size_t)snprintf(about + used, sizeof about - used, "\n  %-8s %s", actions[i].name,
                                 actions[i].summary);
    }

    const struct command command = {
        .usage = "foreread wal COMMAND [OPTION]... DATADIR",
        .about = about,
        .epilogue = "Examples:\n"
                    "  foreread wal list /var/lib/postgresql/17/main\n"
                    "  foreread wal replay backup --distance 32",
    };
    struct frd_error error = {0};
    const struct operands operands = args_parse(&command, argc > 2 ? 2 : argc, argv, &error);
    if (operands.count > 0)
        frd_error_set(&error, FRD_INVALID, "wal: unknown command '%.64s'\n%s", operands.each[0],
                      about);
    frd_error_set(&error, FRD_INVALID, "wal: no command was given\n%s", about);
    return console_finish(&error);
}
