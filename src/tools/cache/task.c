#include "tools/cache/task.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "lib/base/units.h"
#include "lib/os/pagecache.h"
#include "tools/common/pages.h"
#include "tools/common/trace/writer.h"

static void print_status(const struct frd_target *target)
{
    const double resident = frd_cache_resident(target);
    const struct frd_shown size = frd_show_bytes(target->region.size_bytes);
    const struct console_plain name = console_plain(target->path);

    console_clear_progress();
    if (isnan(resident)) {
        printf("%s: unknown how much of %s is cached\n", name.text, size.text);
        console_warn("%s: %s", target->path, frd_cache_hidden_reason(target));
    } else {
        printf("%s: %s of %s cached\n", name.text, frd_show_percent(resident).text, size.text);
    }
}

static void print_row(void *path, struct frd_region region)
{
    frd_trace_write(stdout, (struct frd_trace_entry){path, region.offset, region.size_bytes,
                                                     FRD_UNKNOWN, .op = FRD_OP_CACHED});
}

static bool save(const struct frd_target *target, struct frd_error *error)
{
    char path[FRD_PATH_BYTES];
    if (realpath(target->path, path) == NULL || strpbrk(path, "\n\r") != NULL)
        return FRD_FAIL(error, FRD_INVALID, "%s: a trace cannot hold its full name", target->path);

    struct frd_pages pages = frd_pages_of(target->region, target->facts.store);
    const bool is_seen =
        frd_pages_look(&pages, &target->file, (struct frd_region_sink){print_row, path});
    frd_pages_free(&pages);
    return is_seen || FRD_FAIL(error, FRD_IMPOSSIBLE, "%s: cannot save it: %s", target->path,
                               frd_cache_hidden_reason(target));
}

static bool is_part(const struct frd_target *target)
{
    return target->region.size_bytes > 0 && target->region.size_bytes < target->facts.size_bytes;
}

/* A run can be judged afterwards by the ARC's misses, but nothing here could back a success. */
static bool evict(const struct frd_target *target, uint64_t begun_ns, const struct frd_watch *watch,
                  struct frd_error *error)
{
    /* The thorough way also takes what lies around a range, in case they share a folio. */
    if (is_part(target) && frd_pagecache_drop_region(&target->file, target->region) == 0 &&
        frd_cache_resident(target) == 0)
        return true;
    return frd_cache_evict(target, begun_ns, watch, error) &&
           (target->facts.store != FRD_STORE_OWN_CACHE ||
            FRD_FAIL(
                error, FRD_IMPOSSIBLE,
                "%s: cannot evict it from ZFS's own cache; export the pool and import it again",
                target->path));
}

void cache_note_trouble(struct cache_task *task, const struct frd_error *error)
{
    console_complain(&task->last);
    task->last = *error;
}

bool cache_open_target(const struct cache_task *task, struct frd_target *target, const char *path,
                       struct frd_error *error)
{
    const bool is_open = frd_target_open(target, path, error);
    const uint64_t offset = frd_min(task->range.offset, target->facts.size_bytes);
    const uint64_t rest_bytes = target->facts.size_bytes - offset;
    target->region = (struct frd_region){offset, task->range.size_bytes > 0
                                                     ? frd_min(task->range.size_bytes, rest_bytes)
                                                     : rest_bytes};
    target->share = task->share;
    return is_open;
}

void cache_begin_evictions(const struct cache_task *task, char *const *paths, size_t count,
                           struct cache_eviction *evictions)
{
    for (size_t i = 0; i < count && !frd_watch_stopped(task->watch); i++) {
        struct frd_error ignored = {0}; /* it comes again */
        struct frd_target target;
        const uint64_t begun_ns =
            cache_open_target(task, &target, paths[i], &ignored) && !is_part(&target)
                ? frd_cache_begin_eviction(&target)
                : FRD_UNKNOWN;
        const bool is_empty = begun_ns != FRD_UNKNOWN && frd_cache_is_surely_empty(&target);
        evictions[i] = (struct cache_eviction){begun_ns, is_empty ? target.region.size_bytes : 0};
        frd_target_close(&target);
    }
}

bool cache_apply(const struct cache_task *task, const struct frd_target *target, uint64_t begun_ns,
                 struct frd_error *error)
{
    return (task->action != CACHE_EVICT || evict(target, begun_ns, task->watch, error)) &&
           (task->action != CACHE_SAVE || save(target, error)) &&
           (task->action != CACHE_WARM || frd_cache_fill(target, task->watch, error));
}

void cache_apply_to_file(struct cache_task *task, const char *path, uint64_t begun_ns)
{
    struct frd_error error = {0};
    struct frd_target target;
    if (cache_open_target(task, &target, path, &error) &&
        cache_apply(task, &target, begun_ns, &error) && task->range.offset > 0 &&
        target.region.size_bytes == 0)
        frd_error_set(&error, FRD_INVALID, "%s: --offset lies past its end, at %s", path,
                      frd_show_bytes(target.facts.size_bytes).text);

    if (error.status != FRD_OK) {
        cache_note_trouble(task, &error);
    } else if (task->action != CACHE_SAVE) {
        print_status(&target);
        if (task->action == CACHE_EVICT && target.facts.store == FRD_STORE_NETWORK)
            console_warn("%s: its server may still have it cached", target.path);
        if (task->action == CACHE_WARM && target.facts.is_device)
            console_warn("%s: Linux empties a device's cache when its last user closes it; "
                         "keep it open, or measure with --cache warm",
                         target.path);
    }
    frd_target_close(&target);
}
