#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/args.h"
#include "cli/console.h"
#include "cli/memory.h"
#include "tools/cache/directory.h"
#include "tools/commands.h"
#include "tools/common/trace/writer.h"

static struct frd_region range;

/* clang-format off */
static const struct frd_option options[] = {
    {"offset", "SIZE", "0", "where the range of each file begins",
     FRD_FIELD(frd_value_number, struct frd_region, offset),
     .quantity = {FRD_UNIT_BYTES, 0, INT64_MAX}},
    {"size", "SIZE", NULL, "the range's length (default: to the end of the file)",
     FRD_FIELD(frd_value_number, struct frd_region, size_bytes),
     .quantity = {FRD_UNIT_BYTES, 1, INT64_MAX}},
    {0},
};
/* clang-format on */

static const struct command command = {
    .usage = "foreread cache status|evict|warm|save [OPTION]... FILE|DIRECTORY...",
    .about = "Prints how much of each FILE is in the page cache, after evicting or warming it\n"
             "if asked. save prints a trace of the cached pages, which foreread prefetch can\n"
             "bring back. It needs no root, and touches no other file. A DIRECTORY stands for\n"
             "all the regular files under it, and gets one line; links in it are not followed.",
    .examples = "  foreread cache status data\n"
                "  foreread cache evict base/5/16396*\n"
                "  foreread cache warm --offset 1G --size 64M data\n"
                "  foreread cache save rocksdb/ >hot.csv",
    .options = options,
    .settings = &range,
};

static const char *const action_names[] = {[CACHE_STATUS] = "status",
                                           [CACHE_EVICT] = "evict",
                                           [CACHE_WARM] = "warm",
                                           [CACHE_SAVE] = "save"};

struct operand {
    bool is_directory;
    struct frd_tree tree;
    size_t first; /* the number of its first file, among those of all the operands */
};

/* Returns how many files there are. */
static size_t list_files(struct cache_task *task, struct operands names, struct operand *operands)
{
    size_t count = 0;
    for (size_t i = 0; i < names.count && task->last.status != FRD_INTERRUPTED; i++) {
        struct operand *const operand = &operands[i];
        struct frd_error error = {0};
        operand->is_directory = frd_is_directory(names.each[i]);
        if (operand->is_directory &&
            !frd_tree_list(&operand->tree, names.each[i], task->watch, &error))
            cache_note_trouble(task, &error);
        operand->first = count;
        count += operand->is_directory ? operand->tree.count : 1;
    }
    return count;
}

static void apply_to_operands(struct cache_task *task, struct operands names,
                              const struct operand *operands, struct cache_eviction *evictions)
{
    for (size_t i = 0; i < names.count && task->action == CACHE_EVICT; i++) {
        const struct operand *const operand = &operands[i];
        if (operand->is_directory)
            cache_begin_evictions(task, operand->tree.paths, operand->tree.count,
                                  &evictions[operand->first]);
        else
            cache_begin_evictions(task, &names.each[i], 1, &evictions[operand->first]);
    }
    for (size_t i = 0; i < names.count && task->last.status != FRD_INTERRUPTED; i++) {
        const struct operand *const operand = &operands[i];
        if (operand->is_directory)
            cache_apply_to_directory(task, names.each[i], &operand->tree,
                                     &evictions[operand->first]);
        else
            cache_apply_to_file(task, names.each[i], evictions[operand->first].begun_ns);
    }
}

static int apply_to_all(enum cache_action action, struct operands names)
{
    struct cache_task task = {action, range, .watch = console_watch()};
    struct operand *const operands = frd_keep(names.count, sizeof *operands);
    const size_t count = frd_max(list_files(&task, names, operands), 1);

    if (action == CACHE_SAVE)
        puts(FRD_TRACE_HEADINGS);
    task.share = 1 / (double)count;
    apply_to_operands(&task, names, operands, frd_keep(count, sizeof(struct cache_eviction)));
    for (size_t i = 0; i < names.count; i++)
        frd_tree_free(&operands[i].tree);
    return console_finish(&task.last);
}

int cache_main(int argc, char **argv)
{
    struct frd_error error = {0};
    const struct operands operands = args_parse(&command, argc, argv, &error);
    if (!args_expect(&command, operands, 2, SIZE_MAX, &error))
        return console_finish(&error);

    for (enum cache_action action = 0; action < FRD_COUNT_OF(action_names); action++)
        if (strcmp(operands.each[0], action_names[action]) == 0)
            return apply_to_all(action, (struct operands){operands.count - 1, operands.each + 1});

    frd_error_set(&error, FRD_INVALID,
                  "cache: '%.64s' is unknown; choose from status|evict|warm|save",
                  operands.each[0]);
    return console_finish(&error);
}
