#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/args.h"
#include "cli/console.h"
#include "tools/commands.h"
#include "tools/common/records.h"
#include "tools/program/whatif/print.h"

struct invocation {
    struct frd_whatif whatif;
    const char *save_path;
    bool json;
};

static bool add_distance(struct frd_distances *distances, uint32_t distance)
{
    uint32_t at = 0;
    while (at < distances->count && distances->each[at] < distance)
        at++;
    /* Distance 0 is the cold run, which is always made. */
    if (distance == 0 || (at < distances->count && distances->each[at] == distance))
        return true;
    if (distances->count == FRD_WHATIF_DISTANCE_LIMIT)
        return false;
    memmove(&distances->each[at + 1], &distances->each[at],
            (distances->count++ - at) * sizeof distance);
    distances->each[at] = distance;
    return true;
}

static bool parse_distances(const struct frd_option *option, const char *text, void *field,
                            struct frd_error *error)
{
    const struct frd_quantity range = {FRD_UNIT_COUNT, 0, FRD_PLAN_DISTANCE_LIMIT};
    struct frd_distances distances = {0};
    do {
        char word[64];
        uint64_t distance;
        text += strspn(text, " ");
        snprintf(word, sizeof word, "%.*s", (int)strcspn(text, ","), text);
        if (!frd_parse(range, option->name, word, &distance, error))
            return false;
        if (!add_distance(&distances, (uint32_t)distance))
            return FRD_FAIL(error, FRD_INVALID, "distance: the limit is %d of them",
                            FRD_WHATIF_DISTANCE_LIMIT);
        text += strcspn(text, ",");
    } while (*text++ != '\0');

    if (distances.count == 0)
        return FRD_FAIL(error, FRD_INVALID, "distance: give one above 0, to compare with cold");
    *(struct frd_distances *)field = distances;
    return true;
}

static const struct frd_value_type distances_value = {parse_distances, NULL};

#define FIELD(type, member) FRD_FIELD(type, struct invocation, member)

/* clang-format off */
static const struct frd_option options[] = {
    FRD_ONLY_OPTION(struct invocation, whatif.options.only),
    {"distance", "N,N,...", "4,16,64", "how many reads ahead of each thread to hint",
     FIELD(distances_value, whatif.options.distances)},
    {"repeat", "N", "7", "how many times to make each kind of run",
     FIELD(frd_value_number, whatif.options.repeat),
     .quantity = {FRD_UNIT_COUNT, 1, FRD_WHATIF_REPEAT_LIMIT}},
    {"prepare", "COMMAND", NULL,
     "a shell command to run before each run, to restore what the run changes",
     FIELD(frd_value_path, whatif.options.prepare)},
    {"save", "FILE", NULL, "add every timed run's record, for foreread report",
     FIELD(frd_value_text, save_path)},
    {0},
};
/* clang-format on */

static bool has_piped_input(void)
{
    struct stat status;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) &&
           poll(&input, 1, 0) >= 0 && input.revents != POLLHUP;
}

static void introduce(const struct frd_whatif *whatif)
{
    console_note("running the command up to %u times, first to find its files",
                 frd_whatif_run_count(&whatif->options));
    if (has_piped_input())
        console_warn("the command does not get what is piped in, since that can be read only "
                     "once; put it in a file, and give that with <");
}

int whatif_main(int argc, char **argv)
{
    static struct invocation invocation = {
        .whatif = {.announce = whatif_announce, .save = whatif_save_run}};
    struct frd_whatif *const whatif = &invocation.whatif;
    const struct command command = {
        .usage = "foreread whatif [OPTION]... -- COMMAND...",
        .about = "Measures what prefetching would gain COMMAND, which needs no change. It records\n"
                 "COMMAND's reads, then times it cold, cold with those reads hinted ahead, and\n"
                 "warm. So COMMAND runs many times, and the data files that it reads are evicted\n"
                 "from the cache. It stops if COMMAND fails, or changes one of those files and\n"
                 "--prepare does not restore it.",
        .examples = "  foreread whatif -- sqlite3 app.db 'SELECT ...'\n"
                    "  foreread whatif --distance 8,256 --save runs.jsonl -- tar cf - photos\n"
                    "  foreread whatif --prepare 'cp app.db copy.db' -- ./migrate copy.db",
        .options = options,
        .settings = &invocation,
        .json = &invocation.json,
        .command_operand = 1,
    };

    const struct operands operands = args_parse(&command, argc, argv, &whatif->error);
    whatif->command = (struct frd_command){operands.each, console_watch()};
    if (args_expect(&command, operands, 1, SIZE_MAX, &whatif->error) &&
        (invocation.save_path == NULL ||
         frd_records_open(&whatif->records, invocation.save_path, whatif->command.unattended,
                          &whatif->error)))
        introduce(whatif);
    frd_whatif_run(whatif);
    console_clear_progress();

    const struct frd_whatif_answer answer = frd_whatif_answer(whatif);
    frd_records_close(&whatif->records, &whatif->error);
    if (invocation.json)
        whatif_print_json(whatif, &answer);
    else if (whatif->error.status == FRD_OK || whatif->arms[0].runs > 0)
        whatif_print_text(whatif, &answer);
    console_warn_all(&whatif->warnings);
    frd_whatif_free(whatif);
    return console_finish(&whatif->error);
}
