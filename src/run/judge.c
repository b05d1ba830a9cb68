#include "run/judge.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"

#define SHORTEST_RUN_NS (50 * FRD_MILLISECOND_NS)

/* The program's own pages and the filesystem's metadata may come from the device in any run. */
#define STRAY_BYTES (256 * FRD_KIB)

#define SMALLEST_PAGE_BYTES (4 * FRD_KIB)

static double power(double base, uint64_t exponent)
{
    double product = 1;
    for (; exponent > 0; exponent >>= 1) {
        product *= exponent & 1 ? base : 1;
        base *= base;
    }
    return product;
}

/* A random read fetches a whole page, and so caches the small blocks that share it. */
static uint64_t blocks_per_fetch(const struct frd_pattern *pattern)
{
    const struct frd_layout *const layout = &pattern->layout;
    const uint64_t per_page = frd_min(SMALLEST_PAGE_BYTES / layout->size.max_bytes, layout->blocks);
    return pattern->type->is_scan ? 1 : frd_max(per_page, 1);
}

/* Bytes of the reads that no earlier one cached: exact where none repeats, else expected. */
static double distinct_bytes(const struct frd_result *result, const struct frd_plan *plan)
{
    const bool share_a_file = plan->targets->count == 1;
    double total_bytes = 0;
    double untouched = 1; /* the fraction of this file that no client has read so far */

    for (uint32_t client = 0; client < result->spec.clients; client++) {
        const struct frd_pattern pattern = frd_plan_pattern(plan, client);
        const uint64_t accesses = frd_min(result->clients[client].accesses, pattern.length);
        const double blocks = (double)pattern.layout.blocks;
        const double missed = pattern.type->visits_once ? 1 - (double)accesses / blocks
                                                        : power(1 - 1 / blocks, accesses);
        if (pattern.type->is_scan)
            untouched = missed < untouched ? missed : untouched;
        else
            untouched *= missed;

        if (!share_a_file || client + 1 == result->spec.clients) {
            const uint64_t together = blocks_per_fetch(&pattern);
            total_bytes += (1 - power(untouched, together)) *
                           (double)pattern.layout.region.size_bytes / (double)together;
            untouched = 1;
        }
    }
    return total_bytes;
}

static void judge_device(struct frd_result *result, double distinct)
{
    const struct frd_spec *const spec = &result->spec;
    const uint64_t device_bytes = result->usage.device_bytes;
    const uint64_t due_bytes = spec->direct ? result->recorder.counts.bytes : (uint64_t)distinct;
    if (device_bytes == FRD_UNKNOWN)
        return;

    if ((spec->direct || spec->cache == FRD_CACHE_COLD) && device_bytes < due_bytes / 2)
        frd_warn(&result->warnings, FRD_WARN_DEVICE_NOT_READ,
                 "the device supplied %s of the %s that a %s run must fetch, so a cache, holes or "
                 "compression served the rest; use a file from 'foreread mkfile' on a plain disk",
                 frd_show_bytes(device_bytes).text, frd_show_bytes(due_bytes).text,
                 spec->direct ? "direct" : "cold");

    if (!spec->direct && spec->cache == FRD_CACHE_WARM && device_bytes > STRAY_BYTES)
        frd_warn(&result->warnings, FRD_WARN_WARM_READ_DEVICE,
                 "a warm run read %s from the device, so pages were evicted while it ran; free "
                 "some memory, or read less with --size",
                 frd_show_bytes(device_bytes).text);
}

static const char *remedy_for_repeats(const struct frd_spec *spec)
{
    if (spec->program == FRD_SEQUENTIAL_READ)
        return spec->loops > 1 ? "use a larger file in one loop, or --cache warm"
                               : "give each client its own file with {client}, or use --cache warm";
    if (spec->block_size.max_bytes < SMALLEST_PAGE_BYTES)
        return "use a larger file, fewer reads, or blocks of a page or more";
    return "use a larger file, fewer reads, or --no-repeat in one loop";
}

static void judge_repeats(struct frd_result *result, double distinct)
{
    const struct frd_spec *const spec = &result->spec;
    const double bytes = (double)result->recorder.counts.bytes;
    /* A direct read is never a hit, and in a cached file every read is meant to be. */
    const bool hits_mislead =
        !spec->direct && spec->cache != FRD_CACHE_WARM && !(result->resident_before >= 1);

    if (hits_mislead && distinct < bytes / 2)
        frd_warn(&result->warnings, FRD_WARN_MOSTLY_REPEATS,
                 "about %s of the reads repeat an earlier one's data, and so find it cached; %s",
                 frd_show_percent(1 - distinct / bytes).text, remedy_for_repeats(spec));
}

static void judge_file(struct frd_result *result, const struct frd_target *target)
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

void frd_judge(struct frd_result *result, const struct frd_plan *plan)
{
    for (uint32_t i = 0; i < plan->targets->count; i++)
        judge_file(result, &plan->targets->each[i]);

    const int cause = result->engine.ring.registration_cause;
    if (cause != 0)
        frd_warn(&result->warnings, FRD_WARN_BUFFERS_UNREGISTERED,
                 "io_uring ran without registered buffers (%s), which costs CPU; %s, or pass "
                 "--register-buffers off",
                 cause == E2BIG ? "they exceed 1 GiB" : strerror(cause),
                 cause == E2BIG ? "lower the distance" : "raise 'ulimit -l'");

    if (result->error.status == FRD_OK && result->elapsed_ns < SHORTEST_RUN_NS)
        frd_warn(&result->warnings, FRD_WARN_SHORT_RUN,
                 "the run took %s, and under %s is too short to time; read more",
                 frd_show_ns(result->elapsed_ns).text, frd_show_ns(SHORTEST_RUN_NS).text);

    if ((plan->backend->traits & FRD_NO_DATA) == 0) {
        const double distinct = distinct_bytes(result, plan);
        judge_device(result, distinct);
        judge_repeats(result, distinct);
    }
}
