#include "tools/wal/command.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/units.h"
#include "tools/commands.h"

static const struct subcommand subcommands[] = {
    {"list", "print the blocks that the WAL names", wal_list_main},
    {"replay", "time the reads that recovery would make", wal_replay_main},
    {"follow", "hint blocks ahead of a recovering server", wal_follow_main},
};

static const struct command command = {
    .usage = "foreread wal COMMAND [OPTION]... DATADIR",
    .about = "Commands for PostgreSQL 13 to 18, each with its own --help:",
    .examples = "  foreread wal list /var/lib/postgresql/17/main\n"
                "  foreread wal replay backup --distance 32",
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

const char *wal_show_skips(const uint64_t skipped[FRD_WAL_WANTED])
{
    static char text[256];
    snprintf(text, sizeof text,
             "%s page images, %s to initialise, %s repeats, %s missing, %s of other forks",
             frd_show_count(skipped[FRD_WAL_SKIP_IMAGE]).text,
             frd_show_count(skipped[FRD_WAL_SKIP_INIT]).text,
             frd_show_count(skipped[FRD_WAL_SKIP_REPEAT]).text,
             frd_show_count(skipped[FRD_WAL_SKIP_NEW]).text,
             frd_show_count(skipped[FRD_WAL_SKIP_FORK]).text);
    return text;
}

int wal_main(int argc, char **argv)
{
    return args_dispatch(command, subcommands, FRD_COUNT_OF(subcommands), argc, argv);
}
