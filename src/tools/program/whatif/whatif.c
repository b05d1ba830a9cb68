#include "tools/program/whatif/whatif.h"

#include <math.h>
#include <stdio.h>

#include "lib/os/process.h"
#include "lib/os/shell.h"
#include "lib/target/target.h"

/* A run with more than this share of the data cached is not a cold one. */
#define COLD_RESIDUE 0.05

uint32_t frd_whatif_run_count(const struct frd_whatif_options *options)
{
    return FRD_WHATIF_RECORDINGS + options->repeat * (options->distances.count + 2);
}

struct frd_shown frd_arm_name(const struct frd_arm *arm)
{
    struct frd_shown name;
    if (arm->distance > 0)
        snprintf(name.text, sizeof name.text, "distance %u", arm->distance);
    else
        snprintf(name.text, sizeof name.text, "%s", arm->is_warm ? "warm" : "cold");
    return name;
}

/* A command that only empties a cache must not pass for one that restores the data. */
static bool prepare(struct frd_whatif *whatif)
{
    if (whatif->options.prepare[0] == '\0')
        return true;
    const uint64_t moment_ns = frd_data_moment_ns();
    if (!frd_shell_run("prepare", whatif->options.prepare, whatif->command.unattended,
                       &whatif->error))
        return false;

    const char *const changed = frd_data_changed(&whatif->data, whatif->run_began_ns, moment_ns);
    return changed == NULL || FRD_FAIL(&whatif->error, FRD_FAILED,
                                       "%s: changed during run %u, and --prepare did not restore "
                                       "it, so the command was not run again",
                                       changed, whatif->runs_made - 1);
}

static bool evict(struct frd_whatif *whatif, double *resident)
{
    struct frd_data_residue residue = {0};
    if (!frd_data_evict(&whatif->data, whatif->command.unattended, &residue, &whatif->error))
        return false;
    *resident = residue.share;
    return !(residue.share > COLD_RESIDUE) ||
           FRD_FAIL_CODED(&whatif->error, FRD_IMPOSSIBLE, FRD_ERROR_NOT_COLD,
                          "%s: cannot make it cold, so %s of the data stays cached. Another "
                          "process has it mapped, or it lives in memory; stop that process, use a "
                          "copy on a disk, or choose other files with --only",
                          residue.path, frd_show_percent(residue.share).text);
}

/* Everything that comes before a run's clock. `resident` is NAN where it was not measured. */
static bool set_up(struct frd_whatif *whatif, const char *name, bool is_warm, double *resident)
{
    const struct frd_watch *const watch = whatif->command.unattended;
    char phase[96];
    snprintf(phase, sizeof phase, "making run %u of %u (%s)", ++whatif->runs_made,
             frd_whatif_run_count(&whatif->options), name);

    *resident = NAN;
    if (!frd_watch_step(watch, phase, NAN, &whatif->error) || !prepare(whatif) ||
        !(is_warm ? frd_data_warm(&whatif->data, watch, &whatif->error) : evict(whatif, resident)))
        return false;
    whatif->run_began_ns = frd_data_moment_ns();
    return true;
}

static bool may_go_on(struct frd_whatif *whatif, const struct frd_ending *ending)
{
    if (frd_watch_stopped(whatif->command.unattended))
        return FRD_FAIL(&whatif->error, FRD_INTERRUPTED, "interrupted in run %u",
                        whatif->runs_made);
    if (ending->status != 0)
        return FRD_FAIL(
            &whatif->error, FRD_FAILED,
            "%s: failed with status %d in run %u; 'foreread record -- COMMAND' shows its messages",
            whatif->command.arguments[0], ending->status, whatif->runs_made);
    if (whatif->data.failed)
        return FRD_FAIL(&whatif->error, FRD_IMPOSSIBLE, "out of memory");

    const char *const changed =
        whatif->options.prepare[0] == '\0'
            ? frd_data_changed(&whatif->data, whatif->run_began_ns, UINT64_MAX)
            : NULL;
    return changed == NULL ||
           FRD_FAIL(&whatif->error, FRD_FAILED,
                    "%s: changed during run %u, so the command was not run again. Let it work on a "
                    "copy, with a --prepare command that restores the copy",
                    changed, whatif->runs_made);
}

static void take_nothing(void *context, const struct frd_trace_entry *entry)
{
    (void)context, (void)entry;
}

static void take_entry(void *context, const struct frd_trace_entry *entry)
{
    struct frd_whatif *const whatif = context;
    frd_hint_plan_take(&whatif->plan, entry);
    frd_data_note(&whatif->data, entry);
}

static bool record(struct frd_whatif *whatif, const char *library, struct frd_entry_sink sink)
{
    struct frd_recording *const recording = &whatif->recording;
    double resident;
    if (!set_up(whatif, "recording", false, &resident))
        return false;

    frd_used_files_free(&recording->files);
    *recording =
        (struct frd_recording){library, sink, .wants_every_page = whatif->data.paths.count > 0};
    frd_used_files_choose(&recording->files, &whatif->options.only);
    whatif->is_recorded = frd_record_command(recording, &whatif->command, &whatif->error);
    if (!whatif->is_recorded)
        return false;

    frd_data_add(&whatif->data, &recording->files, whatif->run_began_ns,
                 recording->coverage.doubt[0] != '\0');
    return may_go_on(whatif, &recording->ending);
}

static bool time_run(struct frd_whatif *whatif, const char *library, struct frd_arm *arm)
{
    struct frd_prefetching run = {library, &whatif->plan, .distance = arm->distance};
    double resident;
    if (!set_up(whatif, frd_arm_name(arm).text, arm->is_warm, &resident))
        return false;

    if (!(arm->distance > 0
              ? frd_prefetch_command(&run, &whatif->command, &whatif->error)
              : frd_launch(&whatif->command, NULL, NULL, &run.ending, &whatif->error)) ||
        !may_go_on(whatif, &run.ending))
        return false;

    if (!frd_store_is_counted(whatif->store))
        run.ending.device_bytes = FRD_UNKNOWN;
    arm->elapsed_ns[arm->runs++] = (double)run.ending.elapsed_ns;
    arm->device_bytes = frd_known_sum(arm->device_bytes, run.ending.device_bytes);
    arm->hints += run.hints;
    arm->outside_hints += run.outside_hints;
    arm->short_runs += frd_prefetching_fell_short(&run);
    if (frd_prefetching_fell_short(&run) &&
        whatif->warnings.messages[FRD_WARN_TRACE_NOT_FOLLOWED][0] == '\0')
        frd_prefetching_warn(&run, &whatif->warnings);
    if (whatif->records.stream != NULL)
        whatif->save(whatif, arm, &run, resident);
    return true;
}

/* Each round has its own order, so that a drift in the machine's speed favours no arm. */
static void run_rounds(struct frd_whatif *whatif, const char *library)
{
    const struct frd_distances *const distances = &whatif->options.distances;
    struct frd_random random = {frd_fresh_seed()};
    uint32_t order[FRD_COUNT_OF(whatif->arms)] = {0};

    whatif->arm_count = distances->count + 2;
    for (uint32_t i = 0; i < distances->count; i++)
        whatif->arms[1 + i].distance = distances->each[i];
    whatif->arms[whatif->arm_count - 1].is_warm = true;

    for (uint32_t round = 0; round < whatif->options.repeat; round++) {
        for (uint32_t i = 0; i < whatif->arm_count; i++) {
            const uint64_t other = frd_random_below(&random, i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        for (uint32_t i = 0; i < whatif->arm_count; i++)
            if (!time_run(whatif, library, &whatif->arms[order[i]]))
                return;
    }
}

static void describe_machine(struct frd_whatif *whatif)
{
    struct frd_cpu_list cpus;
    frd_thread_cpus(&cpus);
    whatif->usable_cpus = cpus.count;
    whatif->started = time(NULL);
    whatif->disk = FRD_DISK_UNKNOWN;
    frd_host_describe(&whatif->host);
}

static void describe_disk(struct frd_whatif *whatif)
{
    struct frd_target target;
    if (frd_target_open(&target, frd_set_get(&whatif->data.paths, whatif->data.largest),
                        &(struct frd_error){0})) {
        frd_disk_describe(&whatif->disk, &target.file);
        whatif->store = target.facts.store;
    }
    frd_target_close(&target);

    const char *const doubt = frd_file_hint_doubt(whatif->store);
    if (doubt != NULL)
        frd_warn(&whatif->warnings, FRD_WARN_DISTANCE_IGNORED, "%s", doubt);
    if (whatif->store == FRD_STORE_NETWORK)
        frd_warn(&whatif->warnings, FRD_WARN_SERVER_CACHE,
                 "only this machine's cache is emptied, so the server may have answered the cold "
                 "runs from its own; empty that with --prepare");
}

void frd_whatif_run(struct frd_whatif *whatif)
{
    describe_machine(whatif);
    const char *const library =
        whatif->error.status == FRD_OK ? frd_preload_library(&whatif->error) : NULL;

    /* A cached mapping faults once for many pages, so the plan comes from a cold recording. */
    if (library != NULL && record(whatif, library, (struct frd_entry_sink){take_nothing, NULL}) &&
        whatif->data.paths.count > 0) {
        describe_disk(whatif);
        whatif->announce(whatif);
        const uint32_t announced = whatif->data.paths.count;
        if (record(whatif, library, (struct frd_entry_sink){take_entry, whatif}) &&
            frd_hint_plan_check(&whatif->plan, &whatif->error)) {
            if (whatif->data.paths.count > announced)
                whatif->announce(whatif);
            run_rounds(whatif, library);
        }
    }
    if (whatif->is_recorded && whatif->recording.coverage.doubt[0] != '\0')
        frd_warn(&whatif->warnings, FRD_WARN_READS_UNSEEN, "%s", whatif->recording.coverage.doubt);
}

void frd_whatif_free(struct frd_whatif *whatif)
{
    frd_used_files_free(&whatif->recording.files);
    frd_hint_plan_free(&whatif->plan);
    frd_data_free(&whatif->data);
}
