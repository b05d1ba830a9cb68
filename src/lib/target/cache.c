#include "lib/target/cache.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/units.h"
#include "lib/os/host.h"
#include "lib/os/pagecache.h"
#include "lib/os/system.h"
#include "lib/os/zfs.h"

/* Readahead in flight survives eviction, so we try again while the count keeps falling. */
#define RETRY_INTERVAL_NS (5 * FRD_MILLISECOND_NS)
#define PATIENCE_NS (500 * FRD_MILLISECOND_NS)
#define GIVE_UP_NS (30 * FRD_SECOND_NS)

enum {
    WARMING_PASSES = 3
};

static struct frd_residency measure(const struct frd_target *target)
{
    return frd_pagecache_measure(&target->file, target->facts.store, target->region);
}

double frd_cache_resident(const struct frd_target *target)
{
    if (target->region.size_bytes == 0)
        return 0;
    const struct frd_residency residency = measure(target);
    if (residency.cached_pages == FRD_UNKNOWN)
        return NAN;
    return (double)residency.cached_pages / (double)residency.pages;
}

const char *frd_cache_hidden_reason(const struct frd_target *target)
{
    if (target->facts.store == FRD_STORE_OWN_CACHE)
        return "ZFS has a cache of its own, which we can neither see nor empty; a run shows its "
               "misses, and you can empty it with " FRD_ZFS_COLD_REMEDY;
    return frd_pagecache_hidden_reason();
}

static bool dropped_quickly(const struct frd_target *target)
{
    if (!frd_target_is_minor(target) || !frd_pagecache_drop_quickly(&target->file, target->region))
        return false;
    const uint64_t cached_pages = measure(target).cached_pages;
    return cached_pages == 0 ||
           (cached_pages == FRD_UNKNOWN && target->facts.store == FRD_STORE_LOCAL);
}

static bool drop(const struct frd_target *target, struct frd_error *error)
{
    if (dropped_quickly(target))
        return true;
    const int cause = frd_pagecache_drop(&target->file, target->region);
    return cause == 0 || FRD_FAIL_CODED(error, FRD_IMPOSSIBLE, FRD_ERROR_NOT_COLD,
                                        "%s: cannot make it cold: %s; pass --cache keep",
                                        target->path, strerror(cause));
}

uint64_t frd_cache_begin_eviction(const struct frd_target *target)
{
    const bool dropped =
        target->region.size_bytes > 0 && frd_pagecache_drop_quickly(&target->file, target->region);
    return dropped ? frd_monotonic_ns() : FRD_UNKNOWN;
}

bool frd_cache_is_surely_empty(const struct frd_target *target)
{
    const struct frd_residency residency = measure(target);
    return target->facts.store == FRD_STORE_LOCAL && residency.sees_in_flight &&
           residency.cached_pages == 0;
}

/* Leaves in `left` what would not go. */
static bool drop_until_settled(const struct frd_target *target, uint64_t begun_ns,
                               const struct frd_watch *watch, struct frd_residency *left,
                               struct frd_error *error)
{
    const uint64_t started_ns = frd_monotonic_ns();
    uint64_t progress_ns = started_ns;
    uint64_t fewest_pages = UINT64_MAX;
    const bool has_waited = begun_ns != FRD_UNKNOWN && started_ns >= begun_ns + RETRY_INTERVAL_NS;

    for (bool looked_empty = has_waited;; frd_sleep_ns(RETRY_INTERVAL_NS)) {
        if (!frd_watch_step(watch, "evicting", NAN, error) || !drop(target, error))
            return false;
        *left = measure(target);

        /* Where reads in flight cannot be seen, believe it only the second time. */
        const bool looks_empty = left->cached_pages == 0 || left->cached_pages == FRD_UNKNOWN;
        if (looks_empty && (left->sees_in_flight || looked_empty))
            return true;
        looked_empty = looks_empty;

        const uint64_t now_ns = frd_monotonic_ns();
        if (looks_empty || left->cached_pages < fewest_pages) {
            fewest_pages = left->cached_pages;
            progress_ns = now_ns;
        }
        /* Time spent on other files since this one's eviction began is patience with it too. */
        const bool has_had_time = begun_ns != FRD_UNKNOWN && now_ns - begun_ns > PATIENCE_NS;
        const uint64_t patience_ns = has_had_time                  ? 0
                                     : frd_target_is_minor(target) ? 4 * RETRY_INTERVAL_NS
                                                                   : PATIENCE_NS;
        if (now_ns - progress_ns > patience_ns || now_ns - started_ns > GIVE_UP_NS)
            return true;
    }
}

static bool can_be_cold(const struct frd_target *target, struct frd_error *error)
{
    return target->facts.store != FRD_STORE_MEMORY ||
           FRD_FAIL_CODED(
               error, FRD_IMPOSSIBLE, FRD_ERROR_NOT_COLD,
               "%s: cannot make it cold, because tmpfs keeps files only in memory; move it to "
               "a disk, or pass --cache warm or --cache keep",
               target->path);
}

bool frd_cache_evict(const struct frd_target *target, uint64_t begun_ns,
                     const struct frd_watch *watch, struct frd_error *error)
{
    if (target->region.size_bytes == 0)
        return true;

    struct frd_residency left;
    if (!can_be_cold(target, error) || !drop_until_settled(target, begun_ns, watch, &left, error))
        return false;

    const char *const cause = target->facts.is_device
                                  ? "It is mounted, or another process is using it; free it"
                                  : "Another process has it mapped or is using it, or it lives in "
                                    "memory; stop that process, use a copy on a disk";
    return left.cached_pages == 0 || left.cached_pages == FRD_UNKNOWN ||
           FRD_FAIL_CODED(
               error, FRD_IMPOSSIBLE, FRD_ERROR_NOT_COLD,
               "%s: cannot make it cold: %s of %s pages stay cached. %s, or pass --cache keep",
               target->path, frd_show_count(left.cached_pages).text,
               frd_show_count(left.pages).text, cause);
}

bool frd_cache_read_through(const struct frd_file *file, struct frd_region region, uint8_t *buffer,
                            const struct frd_watch *watch, struct frd_error *error)
{
    for (uint64_t done = 0; done < region.size_bytes;) {
        if (!frd_watch_step(watch, "warming", (double)done / (double)region.size_bytes, error))
            return false;
        const int64_t result = frd_file_read_untimed(
            file, buffer, frd_min(FRD_WARMING_READ_BYTES, region.size_bytes - done),
            region.offset + done);
        if (result > 0)
            done += (uint64_t)result;
        else if (result != -EINTR)
            return FRD_FAIL(error, FRD_FAILED, "%s: warming, at offset %" PRIu64 ": %s", file->path,
                            region.offset + done,
                            result == 0 ? "the file shrank" : strerror((int)-result));
    }
    return true;
}

static bool fill(const struct frd_target *target, const struct frd_watch *watch, double *resident,
                 struct frd_error *error)
{
    /* A new descriptor, because an old one remembers its readahead. */
    struct frd_file file = {.fd = -1};
    uint8_t *const buffer =
        frd_allocate(1, frd_min(FRD_WARMING_READ_BYTES, target->region.size_bytes), error);
    bool ok = buffer != NULL && frd_file_open(&file, target->path, false, error);

    *resident = 0;
    for (int pass = 0; ok && *resident < 1 && pass < WARMING_PASSES; pass++) {
        ok = frd_cache_read_through(&file, target->region, buffer, watch, error);
        *resident = frd_cache_resident(target);
    }
    frd_file_close(&file);
    free(buffer);
    return ok;
}

static bool fits_in(uint64_t memory_bytes, const char *path, uint64_t size_bytes,
                    struct frd_error *error)
{
    return size_bytes <= memory_bytes ||
           FRD_FAIL(error, FRD_IMPOSSIBLE,
                    "%s: cannot make %s warm in %s of memory; read less of it with --size", path,
                    frd_show_bytes(size_bytes).text, frd_show_bytes(memory_bytes).text);
}

static bool warm(const struct frd_target *target, bool evicts, const struct frd_watch *watch,
                 struct frd_error *error)
{
    if (target->region.size_bytes == 0)
        return true;
    if (!fits_in(frd_machine_bytes(), target->path, target->region.size_bytes, error))
        return false;

    double resident;
    if ((evicts && !drop(target, error)) || !fill(target, watch, &resident, error))
        return false;

    const bool has_holes_in_memory = target->facts.store == FRD_STORE_MEMORY &&
                                     target->facts.allocated_bytes < target->facts.size_bytes;
    const char *const remedy = has_holes_in_memory
                                   ? "tmpfs keeps no pages for holes, so use " FRD_MKFILE
                                   : "read less of it with --size";
    return isnan(resident) || resident >= 1 ||
           FRD_FAIL(error, FRD_IMPOSSIBLE,
                    "%s: cannot make it warm: only %s stays cached; %s, or pass --cache keep",
                    target->path, frd_show_percent(resident).text, remedy);
}

bool frd_cache_warm(const struct frd_target *target, const struct frd_watch *watch,
                    struct frd_error *error)
{
    /* Start from nothing each time. What another process holds on to is warm already. */
    return warm(target, target->facts.store != FRD_STORE_MEMORY, watch, error);
}

bool frd_cache_fill(const struct frd_target *target, const struct frd_watch *watch,
                    struct frd_error *error)
{
    return warm(target, false, watch, error);
}

bool frd_cache_top_up(const struct frd_target *target, const struct frd_watch *watch,
                      struct frd_error *error)
{
    double resident = frd_cache_resident(target);
    return resident >= 1 || fill(target, watch, &resident, error);
}

bool frd_cache_check(const struct frd_targets *targets, const struct frd_target_spec *spec,
                     struct frd_error *error)
{
    uint64_t total_bytes = 0;
    uint64_t largest_bytes = 0;
    for (uint32_t i = 0; i < targets->count; i++) {
        if (frd_cache_begins_cold(spec->cache.state) && !targets->is_recorded &&
            !can_be_cold(&targets->each[i], error))
            return false;
        total_bytes += frd_min(targets->each[i].region.size_bytes, INT64_MAX - total_bytes);
        /* tmpfs's pages count against the limit of whoever wrote them. */
        if (targets->each[i].facts.store == FRD_STORE_LOCAL)
            largest_bytes = frd_max(largest_bytes, targets->each[i].region.size_bytes);
    }

    const double share = frd_cache_goal_share(spec->cache);
    return isnan(share) || share == 0 ||
           (fits_in(frd_machine_bytes(), spec->file, (uint64_t)(share * (double)total_bytes),
                    error) &&
            fits_in(frd_memory_room().total_bytes, spec->file,
                    (uint64_t)(share * (double)largest_bytes), error));
}
