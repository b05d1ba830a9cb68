#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/args.h"
#include "cli/console.h"
#include "lib/base/units.h"
#include "lib/target/cache.h"
#include "tools/commands.h"

static const struct command command = {
    .usage = "foreread cache status|evict|warm FILE...",
    .about = "Prints how much of each FILE is in the page cache, after evicting or warming it\n"
             "if asked. It needs no root, and touches no other file.",
    .examples = "  foreread cache status data\n"
                "  foreread cache evict base/5/16396*",
};

static const struct action {
    const char *name;
    bool (*apply)(const struct frd_target *, const struct frd_watch *, struct frd_error *);
} actions[] = {
    {"status", NULL},
    {"evict", frd_cache_evict},
    {"warm", frd_cache_warm},
};

static void print_status(const struct frd_target *target)
{
    const double resident = frd_cache_resident(target);
    const struct frd_shown size = frd_show_bytes(target->facts.size_bytes);
    const struct console_plain name = console_plain(target->path);

    console_clear_progress();
    if (isnan(resident)) {
        printf("%s: unknown how much of %s is cached\n", name.text, size.text);
        console_warn("%s: %s", target->path, frd_cache_hidden_reason(target));
    } else {
        printf("%s: %s of %s cached\n", name.text, frd_show_percent(resident).text, size.text);
    }
}

/* One file's trouble does not stop the others. The last trouble sets the exit status. */
static int apply_to_all(const struct action *action, struct operands files)
{
    const struct frd_watch *const watch = console_watch();
    struct frd_error last = {0};

    for (size_t i = 0; i < files.count && last.status != FRD_INTERRUPTED; i++) {
        struct frd_error error = {0};
        struct frd_target target;
        if (frd_target_open(&target, files.each[i], &error) &&
            (action->apply == NULL || action->apply(&target, watch, &error))) {
            print_status(&target);
            if (action->apply == frd_cache_warm && target.facts.is_device)
                console_warn("%s: Linux empties a device's cache when its last user closes it; "
                             "keep it open, or measure with --cache warm",
                             target.path);
        } else {
            console_complain(&last);
            last = error;
        }
        frd_target_close(&target);
    }
    return console_finish(&last);
}

int cache_main(int argc, char **argv)
{
    struct frd_error error = {0};
    const struct operands operands = args_parse(&command, argc, argv, &error);
    if (!args_expect(&command, operands, 2, SIZE_MAX, &error))
        return console_finish(&error);

    for (size_t i = 0; i < FRD_COUNT_OF(actions); i++)
        if (strcmp(operands.each[0], actions[i].name) == 0)
            return apply_to_all(&actions[i],
                                (struct operands){operands.count - 1, operands.each + 1});

    frd_error_set(&error, FRD_INVALID, "cache: '%.64s' is unknown; choose from status|evict|warm",
                  operands.each[0]);
    return console_finish(&error);
}
