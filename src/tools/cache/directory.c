#include "tools/cache/directory.h"

#include <math.h>
#include <stdio.h>

#include "cli/console.h"
#include "lib/base/units.h"

enum {
    FILES_AHEAD = 32
};

/* Thousands of files may have the same trouble, so only the first is told in full. */
struct troubles {
    uint64_t count;
    struct frd_error first;
};

static void add_trouble(struct troubles *troubles, const struct frd_error *error)
{
    if (troubles->count++ == 0 || error->status == FRD_INTERRUPTED)
        troubles->first = *error;
}

struct total {
    uint64_t files;
    uint64_t bytes;
    double cached_bytes;
    uint64_t hidden_files; /* whose state cannot be seen; they are not among the others */
    uint64_t hidden_bytes;
    const char *hidden_reason;
    bool has_server;
};

static void add_to_total(struct total *total, const struct frd_target *target)
{
    const double resident = frd_cache_resident(target);
    total->has_server |= target->facts.store == FRD_STORE_NETWORK;
    if (isnan(resident)) {
        total->hidden_files++;
        total->hidden_bytes += target->region.size_bytes;
        total->hidden_reason = frd_cache_hidden_reason(target);
    } else {
        total->files++;
        total->bytes += target->region.size_bytes;
        total->cached_bytes += resident * (double)target->region.size_bytes;
    }
}

static double cached_share(const struct total *total)
{
    return total->bytes > 0 ? total->cached_bytes / (double)total->bytes : 0;
}

static void print_total(const char *directory, const struct total *total)
{
    const bool has_known = total->files > 0 || total->hidden_files == 0;

    console_clear_progress();
    printf("%s: ", console_plain(directory).text);
    if (has_known)
        printf("%s of %s cached, in %s file%s", frd_show_percent(cached_share(total)).text,
               frd_show_bytes(total->bytes).text, frd_show_count(total->files).text,
               total->files == 1 ? "" : "s");
    if (total->hidden_files > 0)
        printf("%sunknown how much of %s is cached, in %s%s file%s", has_known ? "; " : "",
               frd_show_bytes(total->hidden_bytes).text, frd_show_count(total->hidden_files).text,
               has_known ? " more" : "", total->hidden_files == 1 ? "" : "s");
    putchar('\n');
    if (total->hidden_files > 0)
        console_warn("%s: %s", directory, total->hidden_reason);
}

/* The kernel's readahead does not reach into the next file. */
static void hint_if_small(const struct cache_task *task, const char *path)
{
    struct frd_target target;
    if (cache_open_target(task, &target, path, &(struct frd_error){0}) &&
        target.region.size_bytes > 0 && target.region.size_bytes <= FRD_WARMING_READ_BYTES)
        frd_file_hint(&target.file, target.region.offset, target.region.size_bytes);
    frd_target_close(&target);
}

static void apply_to_tree(const struct cache_task *task, const struct frd_tree *tree,
                          const struct cache_eviction *evictions, struct total *total,
                          struct troubles *troubles)
{
    static const char *const phases[] = {[CACHE_STATUS] = "measuring",
                                         [CACHE_EVICT] = "evicting",
                                         [CACHE_WARM] = "warming",
                                         [CACHE_SAVE] = "saving"};
    size_t hinted = task->action == CACHE_WARM ? 0 : tree->count;

    for (size_t i = 0; i < tree->count && troubles->first.status != FRD_INTERRUPTED; i++) {
        if (evictions[i].emptied_bytes > 0) {
            total->files++;
            total->bytes += evictions[i].emptied_bytes;
            continue;
        }
        for (; hinted < frd_min(i + FILES_AHEAD, tree->count); hinted++)
            hint_if_small(task, tree->paths[hinted]);

        struct frd_error error = {0};
        struct frd_target target = {.file.fd = -1};
        const bool is_open = frd_watch_step(task->watch, phases[task->action],
                                            (double)i / (double)tree->count, &error) &&
                             cache_open_target(task, &target, tree->paths[i], &error);
        if (!is_open || !cache_apply(task, &target, evictions[i].begun_ns, &error))
            add_trouble(troubles, &error);
        if (is_open && (task->action == CACHE_STATUS || task->action == CACHE_EVICT))
            add_to_total(total, &target);
        frd_target_close(&target);
    }
}

/*
 * Warming one file may push out another, so they are all measured again. The kernel may also
 * reclaim a few pages unasked, and `tops_up` reads those back first.
 */
static struct total measure_warmed(const struct cache_task *task, const struct frd_tree *tree,
                                   bool tops_up, struct troubles *troubles)
{
    struct total total = {0};
    for (size_t i = 0; i < tree->count && troubles->first.status != FRD_INTERRUPTED; i++) {
        struct frd_error error = {0};
        struct frd_target target = {.file.fd = -1};
        if (frd_watch_step(task->watch, "measuring", (double)i / (double)tree->count, &error) &&
            cache_open_target(task, &target, tree->paths[i], &(struct frd_error){0}) &&
            (!tops_up || frd_cache_top_up(&target, task->watch, &error)))
            add_to_total(&total, &target);
        if (error.status != FRD_OK)
            add_trouble(troubles, &error);
        frd_target_close(&target);
    }
    return total;
}

static bool is_all_cached(const struct total *total)
{
    return total->cached_bytes >= (double)total->bytes;
}

void cache_apply_to_directory(struct cache_task *task, const char *directory,
                              const struct frd_tree *tree, const struct cache_eviction *evictions)
{
    struct troubles troubles = {0};
    struct total total = {0};
    struct frd_error error = {0};

    apply_to_tree(task, tree, evictions, &total, &troubles);
    if (task->action == CACHE_WARM)
        total = measure_warmed(task, tree, false, &troubles);
    if (task->action == CACHE_WARM && troubles.count == 0 && !is_all_cached(&total)) {
        measure_warmed(task, tree, true, &troubles);
        total = measure_warmed(task, tree, false, &troubles);
    }
    if (troubles.first.status == FRD_INTERRUPTED) {
        cache_note_trouble(task, &troubles.first);
        return;
    }

    if (task->action != CACHE_SAVE)
        print_total(directory, &total);
    if (task->action == CACHE_EVICT && total.has_server)
        console_warn("%s: its server may still have it cached", directory);

    if (troubles.count > 0)
        cache_note_trouble(task, &troubles.first);
    if (troubles.count > 1)
        frd_error_set(&error, troubles.first.status, "%s: %s of its files failed in all", directory,
                      frd_show_count(troubles.count).text);
    if (troubles.count == 0 && task->action == CACHE_WARM && !is_all_cached(&total))
        frd_error_set(&error, FRD_IMPOSSIBLE,
                      "%s: cannot make it warm: only %s stays cached; name fewer files", directory,
                      frd_show_percent(cached_share(&total)).text);
    if (error.status != FRD_OK)
        cache_note_trouble(task, &error);
}
