#include <stdio.h>
#include <string.h>

#include "cmd/args.h"
#include "cmd/console.h"
#include "cmd/foreread/commands.h"

static const struct {
    const char *name;
    const char *summary;
    int (*main)(int argc, char **argv);
} subcommands[] = {
    {"mkfile", "make a data file that cannot be compressed", mkfile_main},
    {"cache", "show, evict or warm a file's pages in the cache", cache_main},
    {"doctor", "try what works here, and say what to do about the rest", doctor_main},
    {"tune", "find the best way to read here, and PostgreSQL's settings", tune_main},
    {"report", "turn result records into tables and plots, or compare two sets", report_main},
    {"stream", "try adaptive read-ahead policies, on a file or in virtual time", stream_main},
    {"suite", "check a policy against scenarios, and compare it with another", suite_main},
    {"job", "run the read jobs of a fio job file, with or without prefetching", job_main},
    {"replay", "make the reads that strace, fio or a CSV file recorded", replay_main},
    {"wal", "list, time or prefetch the blocks that PostgreSQL's WAL names", wal_main},
};

int main(int argc, char **argv)
{
    console_start("foreread");

    char about[1024];
    size_t used = (size_t)snprintf(about, sizeof about, "Commands, each with its own --help:");
    for (size_t i = 0; i < FRD_COUNT_OF(subcommands); i++) {
        if (argc > 1 && strcmp(argv[1], subcommands[i].name) == 0)
            return subcommands[i].main(argc - 1, argv + 1);
        used += (size_t)snprintf(about + used, sizeof about - used, "\n  %-8s %s",
                                 subcommands[i].name, subcommands[i].summary);
    }

    const struct command command = {
        .usage = "foreread COMMAND [ARGUMENT]...",
        .about = about,
        .epilogue = "Examples:\n"
                    "  foreread doctor\n"
                    "  foreread mkfile data 1G\n"
                    "  random-read data 0 && random-read data 20",
    };
    struct frd_error error = {0};
    const struct operands operands = args_parse(&command, argc > 2 ? 2 : argc, argv, &error);
    if (operands.count > 0)
        frd_error_set(&error, FRD_INVALID, "unknown command '%.64s'\n%s", operands.each[0], about);
    frd_error_set(&error, FRD_INVALID, "no command was given\n%s", about);
    return console_finish(&error);
}
