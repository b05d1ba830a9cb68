/* Did anything about the machine or the files distort a real run? */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/base/units.h"
#include "lib/checks/check.h"
#include "lib/os/system.h"

#define SHORTEST_RUN_NS (50 * FRD_MILLISECOND_NS)

/* A side effect that takes more than this share of the time distorts the result. */
#define NOTABLE_SHARE 0.1

/* About what an emulated disk spends on each request, and again on each piece of its data. */
#define EMULATED_REQUEST_NS 100000
#define EMULATED_PIECE_BYTES (64 * FRD_KIB)

/* Calls that succeed on every system, and do less on some. */
static void check_system(struct frd_result *result, const struct frd_plan *plan)
{
    for (uint32_t i = 0; i < plan->targets.count && result->stats.counts.hints > 0; i++) {
        const char *const doubt = frd_backend_has(plan->backend, FRD_MAPS_FILES)
                                      ? frd_mapping_hint_doubt()
                                      : frd_file_hint_doubt(plan->targets.each[i].facts.store);
        if (doubt != NULL)
            frd_warn(&result->warnings, FRD_WARN_DISTANCE_IGNORED, "%s", doubt);
    }
    if (!FRD_ON_LINUX && result->spec.io.direct && result->cache.resident_before != 0 &&
        result->zfs.share == 0)
        frd_warn(&result->warnings, FRD_WARN_DEVICE_NOT_READ,
                 "on " FRD_SYSTEM_NAME ", reads with " FRD_DIRECT_NAME " may be served from the "
                 "cache, which was not seen to be empty; use --cache cold, or a file much larger "
                 "than memory");
}

static void check_server(struct frd_result *result, const struct frd_plan *plan)
{
    const struct frd_spec *const spec = &result->spec;
    if (!spec->io.direct && spec->target.cache.state != FRD_CACHE_COLD)
        return;

    for (uint32_t i = 0; i < plan->targets.count; i++)
        if (plan->targets.each[i].facts.store == FRD_STORE_NETWORK)
            frd_warn(&result->warnings, FRD_WARN_SERVER_CACHE,
                     "%.400s is on a network filesystem, whose server may have answered from its "
                     "own cache; to measure its disks, use a file larger than its memory, or empty "
                     "its cache with --prepare",
                     plan->targets.each[i].path);
}

/* An emulated disk works on these CPUs too, for so long at the most. Its server is one thread. */
static double emulation_ns(const struct frd_result *result)
{
    const struct frd_counts *const counts = &result->stats.counts;
    const uint64_t requests = counts->reads + counts->read_bytes / EMULATED_PIECE_BYTES;
    return result->disk.emulated[0] != '\0'
               ? (double)frd_min(requests * EMULATED_REQUEST_NS, result->elapsed_ns)
               : 0;
}

/* Our own threads may wait for one another too, so other work must have used the CPUs as well. */
static void check_cpus(struct frd_result *result, const struct frd_client *clients)
{
    const uint64_t other_ns = result->usage.other_cpu_ns;
    double worst_share = 0;

    for (uint32_t i = 0; i < result->client_count; i++) {
        const uint64_t wait_ns = clients[i].stream.io.stats.counts.cpu_wait_ns;
        if (wait_ns != FRD_UNKNOWN && clients[i].elapsed_ns >= SHORTEST_RUN_NS)
            worst_share = fmax(worst_share, (double)wait_ns / (double)clients[i].elapsed_ns);
    }

    char ours[96] = "";
    if (result->load.cpu_ns > 0)
        snprintf(ours, sizeof ours, " (--neighbour and --writer took %s, on any CPU)",
                 frd_show_ns(result->load.cpu_ns).text);
    if (worst_share > NOTABLE_SHARE && other_ns != FRD_UNKNOWN &&
        (double)other_ns - emulation_ns(result) >
            NOTABLE_SHARE * (double)result->elapsed_ns + 2 * FRD_CPU_TICK_NS)
        frd_warn(&result->warnings, FRD_WARN_CPUS_SHARED,
                 "a client spent %s of the run waiting for a CPU, while other work took %s on the "
                 "same CPUs%s; stop that work, or choose idle CPUs with --cpus",
                 frd_show_percent(fmin(worst_share, 1)).text, frd_show_ns(other_ns).text, ours);
}

static void check_schedule(struct frd_result *result)
{
    const uint64_t spent_ns = result->stats.counts.schedule_ns;
    double clients_ns = 0;

    for (uint32_t i = 0; i < result->client_count; i++)
        clients_ns += (double)result->clients[i].elapsed_ns;
    if ((double)spent_ns > NOTABLE_SHARE * clients_ns)
        frd_warn(&result->warnings, FRD_WARN_SCHEDULE_OVERHEAD,
                 "writing the schedule took %s, which is in this run's time of %s and in its CPU; "
                 "for those figures, run without --schedule",
                 frd_show_ns(spent_ns).text, frd_show_ns(result->elapsed_ns).text);
}

static void check_length(struct frd_result *result)
{
    /* If a trace missed reads, making more of those that it saw is no remedy. */
    const bool misses_reads = result->warnings.messages[FRD_WARN_READS_UNSEEN][0] != '\0';

    if (result->error.status == FRD_OK && result->elapsed_ns < SHORTEST_RUN_NS)
        frd_warn(&result->warnings, FRD_WARN_SHORT_RUN,
                 "the run took %s, and under %s is too short to time%s",
                 frd_show_ns(result->elapsed_ns).text, frd_show_ns(SHORTEST_RUN_NS).text,
                 misses_reads ? "" : "; make more reads");
}

static void check_failures(struct frd_result *result)
{
    const struct frd_counts *const counts = &result->stats.counts;
    if (counts->failed_blocks > 0)
        frd_warn(&result->warnings, FRD_WARN_READS_FAILED,
                 "%s of %s blocks could not be read, and the run went on; as in fio, they count "
                 "as accesses, and their bytes do not",
                 frd_show_count(counts->failed_blocks).text, frd_show_count(counts->accesses).text);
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

static void check(const struct frd_subject *run)
{
    const struct frd_plan *const plan = run->plan;
    struct frd_result *const result = run->result;

    if (plan->workload.type->diagnose != NULL)
        plan->workload.type->diagnose(plan, run->clients, result);
    check_failures(result);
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

    check_length(result);
    check_cpus(result, run->clients);
    if (plan->sink != NULL)
        check_schedule(result);
    if (result->uses_cache) {
        check_system(result, plan);
        check_server(result, plan);
    }
}

const struct frd_check frd_check_conditions = {.after = check};
