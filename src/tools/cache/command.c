#include <math.h>
#include <stdio.h>
#include <stdlib.h>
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

enum action {
    STATUS,
    EVICT,
    WARM,
};

static const char *const action_names[] = {[STATUS] = "status", [EVICT] = "evict", [WARM] = "warm"};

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

/* A run can be judged afterwards by the ARC's misses, but nothing here could back a success. */
static bool evict(const struct frd_target *target, uint64_t begun_ns, const struct frd_watch *watch,
                  struct frd_error *error)
{
    return frd_cache_evict(target, begun_ns, watch, error) &&
           (target->facts.store != FRD_STORE_OWN_CACHE ||
            FRD_FAIL(
                error, FRD_IMPOSSIBLE,
                "%s: cannot evict it from ZFS's own cache; export the pool and import it again",
                target->path));
}

static bool open_target(struct frd_target *target, struct operands files, size_t index,
                        struct frd_error *error)
{
    const bool is_open = frd_target_open(target, files.each[index], error);
    target->share = 1 / (double)files.count;
    return is_open;
}

static void begin_evictions(struct operands files, const struct frd_watch *watch,
                            uint64_t *begun_ns)
{
    for (size_t i = 0; i < files.count && !frd_watch_stopped(watch); i++) {
        struct frd_error ignored = {0}; /* it comes again */
        struct frd_target target;
        begun_ns[i] = open_target(&target, files, i, &ignored) ? frd_cache_begin_eviction(&target)
                                                               : FRD_UNKNOWN;
        frd_target_close(&target);
    }
}

/* One file's trouble does not stop the others. The last trouble sets the exit status. */
static int apply_to_all(enum action action, struct operands files)
{
    const struct frd_watch *const watch = console_watch();
    struct frd_error last = {0};
    uint64_t *const begun_ns = frd_allocate(files.count, sizeof *begun_ns, &last);
    if (begun_ns == NULL)
        return console_finish(&last);

    if (action == EVICT)
        begin_evictions(files, watch, begun_ns);
    for (size_t i = 0; i < files.count && last.status != FRD_INTERRUPTED; i++) {
        struct frd_error error = {0};
        struct frd_target target;
        if (open_target(&target, files, i, &error) &&
            (action != EVICT || evict(&target, begun_ns[i], watch, &error)) &&
            (action != WARM || frd_cache_warm(&target, watch, &error))) {
            print_status(&target);
            if (action == EVICT && target.facts.store == FRD_STORE_NETWORK)
                console_warn("%s: its server may still have it cached", target.path);
            if (action == WARM && target.facts.is_device)
                console_warn("%s: Linux empties a device's cache when its last user closes it; "
                             "keep it open, or measure with --cache warm",
                             target.path);
        } else {
            console_complain(&last);
            last = error;
        }
        frd_target_close(&target);
    }
    free(begun_ns);
    return console_finish(&last);
}

int cache_main(int argc, char **argv)
{
    struct frd_error error = {0};
    const struct operands operands = args_parse(&command, argc, argv, &error);
    if (!args_expect(&command, operands, 2, SIZE_MAX, &error))
        return console_finish(&error);

    for (enum action action = 0; action < FRD_COUNT_OF(action_names); action++)
        if (strcmp(operands.each[0], action_names[action]) == 0)
            return apply_to_all(action, (struct operands){operands.count - 1, operands.each + 1});

    frd_error_set(&error, FRD_INVALID, "cache: '%.64s' is unknown; choose from status|evict|warm",
                  operands.each[0]);
    return console_finish(&error);
}
