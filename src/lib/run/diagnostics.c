#include "lib/run/diagnostics.h"

#include <inttypes.h>
#include <string.h>

#include "lib/base/units.h"
#include "lib/os/system.h"

#define SHORTEST_RUN_NS (50 * FRD_MILLISECOND_NS)

/* The program's own pages and the filesystem's metadata may come from the device in any run. */
#define STRAY_BYTES (256 * FRD_KIB)

/* What the kernel was asked for, waste apart. A pool keeps repeats from it, as it is meant to. */
static uint64_t asked_bytes(const struct frd_result *result)
{
    const struct frd_counts *const counts = &result->stats.counts;
    if (result->spec.lookahead.pool_bytes == 0 || counts->accesses == 0)
        return counts->bytes;
    const double missed = 1 - (double)counts->hits / (double)counts->accesses;
    return frd_min(counts->read_bytes, (uint64_t)(missed * (double)counts->bytes));
}

static void check_device(struct frd_result *result, double distinct)
{
    const struct frd_spec *const spec = &result->spec;
    const uint64_t device_bytes = result->usage.device_bytes;
    const uint64_t due_bytes =
        spec->io.direct ? asked_bytes(result) : frd_min(asked_bytes(result), (uint64_t)distinct);
    if (device_bytes == FRD_UNKNOWN)
        return;

    if ((spec->io.direct || spec->target.cache == FRD_CACHE_COLD) && device_bytes < due_bytes / 2)
        frd_warn(&result->warnings, FRD_WARN_DEVICE_NOT_READ,
                 "the device supplied %s of the %s that a %s run must fetch, so a cache, holes or "
                 "compression served the rest; use a file from " FRD_MKFILE " on a plain disk",
                 frd_show_bytes(device_bytes).text, frd_show_bytes(due_bytes).text,
                 spec->io.direct ? "direct" : "cold");

    if (!spec->io.direct && spec->target.cache == FRD_CACHE_WARM && device_bytes > STRAY_BYTES)
        frd_warn(&result->warnings, FRD_WARN_WARM_READ_DEVICE,
                 "a warm run read %s from the device, so pages were evicted while it ran; free "
                 "some memory, or read less with --size",
                 frd_show_bytes(device_bytes).text);
}

/* Calls that succeed on every system, and do less on some. */
static void check_system(struct frd_result *result, const struct frd_plan *plan)
{
    for (uint32_t i = 0; i < plan->targets.count && result->stats.counts.hints > 0; i++) {
        const char *const doubt = frd_file_hint_doubt(plan->targets.each[i].facts.store);
        if (doubt != NULL)
            frd_warn(&result->warnings, FRD_WARN_DISTANCE_IGNORED, "%s", doubt);
    }
    if (!FRD_ON_LINUX && result->spec.io.direct && result->cache.resident_before != 0)
        frd_warn(&result->warnings, FRD_WARN_DEVICE_NOT_READ,
                 "on " FRD_SYSTEM_NAME ", reads with " FRD_DIRECT_NAME " may be served from the "
                 "cache, which was not seen to be empty; use --cache cold, or a file much larger "
                 "than memory");
}

static void check_repeats(struct frd_result *result, const struct frd_plan *plan, double distinct)
{
    const struct frd_spec *const spec = &result->spec;
    const double bytes = (double)asked_bytes(result);
    /* A direct read is never a hit. If the user chose to keep a cached file, all are meant to be.
     */
    const bool hits_mislead =
        !spec->io.direct && spec->target.cache != FRD_CACHE_WARM &&
        (!(result->cache.resident_before >= 1) || !frd_spec_has(spec, "cache"));

    if (hits_mislead && distinct < bytes / 2)
        frd_warn(&result->warnings, FRD_WARN_MOSTLY_REPEATS,
                 "about %s of the reads repeat an earlier one's data, and so find it cached; %s",
                 frd_show_percent(1 - distinct / bytes).text,
                 plan->workload.type->repeats_remedy(plan));
}

static void check_file(struct frd_result *result, const struct frd_target *target)
{
    struct frd_file_facts now;
    if (!frd_file_inspect(&target->file, &now, &result->error))
        return;

    if (now.size_bytes < target->region.offset + target->region.size_bytes)
        frd_error_set(&result->error, FRD_FAILED,
                      "%s: the file shrank during the run, and now ends at offset %" PRIu64,
                      target->path, now.size_bytes);
    if (now.size_bytes != target->facts.size_bytes || now.modified_ns != target->facts.modified_ns)
        frd_warn(&result->warnings, FRD_WARN_FILE_CHANGED,
                 "%.400s changed during the run, and writing fills the cache and busies the "
                 "device; measure a file that nothing else uses",
                 target->path);
}

void frd_run_diagnostics(struct frd_result *result, const struct frd_plan *plan,
                         struct frd_client *clients)
{
    const struct frd_workload_type *const workload = plan->workload.type;

    if (workload->diagnose != NULL)
        workload->diagnose(plan, clients, result);
    if (frd_backend_has(plan->backend, FRD_VIRTUAL_TIME))
        return;
    for (uint32_t i = 0; i < plan->targets.count; i++) {
        struct frd_error gone = {0};
        const struct frd_target *const target = frd_targets_visit(&plan->targets, i, &gone);
        if (target != NULL && target->file.fd >= 0)
            check_file(result, target);
        else if (target == NULL)
            frd_warn(&result->warnings, FRD_WARN_FILE_CHANGED,
                     "%.400s went away during the run; measure files that nothing else uses",
                     plan->targets.each[i].path);
        frd_targets_leave(&plan->targets, i);
    }
    if (result->reopenings > 0)
        frd_warn(&result->warnings, FRD_WARN_FILES_REOPENED,
                 "there are more files than descriptors, so one was opened %s times on the clock, "
                 "each time losing its readahead; raise 'ulimit -n'",
                 frd_show_count(result->reopenings).text);

    const int cause = result->engine.ring.registration_cause;
    if (cause != 0)
        frd_warn(&result->warnings, FRD_WARN_BUFFERS_UNREGISTERED,
                 "io_uring ran without registered buffers (%s), which costs CPU; %s, or pass "
                 "--register-buffers off",
                 cause == E2BIG ? "they exceed 1 GiB" : strerror(cause),
                 cause == E2BIG ? "lower the distance" : "raise 'ulimit -l'");

    if (result->error.status == FRD_OK && result->elapsed_ns < SHORTEST_RUN_NS)
        frd_warn(&result->warnings, FRD_WARN_SHORT_RUN,
                 "the run took %s, and under %s is too short to time; make more reads",
                 frd_show_ns(result->elapsed_ns).text, frd_show_ns(SHORTEST_RUN_NS).text);

    if (!frd_backend_has(plan->backend, FRD_NO_PAGE_CACHE)) {
        const double distinct = workload->distinct_bytes(plan, clients, result);
        /* What a ramp has cached need not be fetched again. */
        if (result->spec.run.ramp_ns == 0 || result->spec.io.direct)
            check_device(result, distinct);
        check_system(result, plan);
        check_repeats(result, plan, distinct);
    }
}
