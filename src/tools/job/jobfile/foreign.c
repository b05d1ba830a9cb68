/*
 * The options of fio that we do not run: those that are safe to ignore, those that must be refused,
 * and suggestions for misspelt ones.
 */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "tools/job/jobfile/parser.h"

/* clang-format off */
const struct frd_foreign_keys frd_foreign_keys[] = {
    /* What these ask for is so in every run, or there is nothing in a run for them to change. */
    {"exitall_on_error rate_cycle ratecycle filetype read_iolog_chunked", .harmless = "*"},

    {"write_hist_log write_iolog log_entries log_hist_msec log_hist_coarseness log_prio "
     "log_issue_time log_compression log_compression_cpus log_store_compressed "
     "block_error_percentiles significant_figures gtod_reduce gtod_cpu disable_lat disable_clat "
     "disable_slat disable_bw disable_bw_measurement clocksource unified_rw_reporting error_dump "
     "unit_base",
     .shapes = "fio's own output"},
    {"fallocate fsync fdatasync end_fsync fsync_on_close write_barrier sync_file_range overwrite "
     "write_hint create_serialize create_fsync create_on_open allow_file_create "
     "allow_mounted_write zero_buffers refill_buffers scramble_buffers buffer_pattern "
     "buffer_compress_percentage buffer_compress_chunk dedupe_percentage dedupe_mode "
     "dedupe_working_set_percentage dedupe_global verify_state_save sync atomic dataplacement "
     "dp_scheme fdp fdp_pli fdp_pli_select plids plid_select num_range recover_zbd_write_error "
     "spr_op spr_cs writefua write_mode deac",
     .shapes = "writing"},

    {"ignore_error", .reason = "with continue_on_error, it goes on after EIO and EILSEQ alone"},
    {"mem iomem", "malloc mmap", .reason = "its buffers are ordinary private memory"},
    {"mem_align iomem_align hugepage-size lockmem thp", "0",
     .reason = "its buffers are ordinary private memory"},
    {"verify verify_only do_verify verify_fatal verify_dump verify_interval verify_offset "
     "verify_pattern verify_pattern_interval verify_async verify_async_cpus verify_backlog "
     "verify_backlog_batch experimental_verify verify_state_load verify_header_seed "
     "verify_write_sequence verify_mode", "0 none",
     .reason = "it does not verify data"},
    {"fill_device fill_fs file_append create_only unlink unlink_each_loop sprandom trim_percentage "
     "trim_verify_zero trim_backlog trim_backlog_batch", "0",
     .reason = "it never changes a file"},
    {"ioscheduler cgroup cgroup_nodelete cgroup_weight uid gid exec_prerun exec_postrun profile",
     .reason = "a job changes no setting and runs no command"},
    {"nice prio prioclass priohint cmdprio cmdprio_percentage cmdprio_class cmdprio_hint "
     "cmdprio_bssplit", "0",
     .reason = "it sets no priority, though nice and ionice can"},
    {"zonemode zonesize zonecapacity zonerange zoneskip read_beyond_wp max_open_zones "
     "job_max_open_zones ignore_zone_limits zone_reset_threshold zone_reset_frequency", "0 none",
     .reason = "it has no zones"},
    {"max_latency latency_target latency_window latency_percentile latency_run", "0",
     .reason = "it keeps its depth whatever the latency"},
    {"steadystate ss steadystate_duration ss_dur steadystate_ramp_time ss_ramp "
     "steadystate_check_interval ss_interval exit_what wait_for",
     .reason = "its jobs begin and end only by stonewall, exitall, time and size"},
    {"ramp_size", "0", .reason = "its ramp is a time, ramp_time"},
    {"thinktime_blocks", "1", .reason = "it thinks once after each read, for thinktime"},
    {"thinktime_spin thinkcycles thinktime_blocks_type thinktime_iotime rate_ignore_thinktime", "0",
     .reason = "it thinks once after each read, for thinktime"},
    {"bs_unaligned blocksize_unaligned bs_is_seq_rand offset_align rw_sequencer softrandommap "
     "serialize_overlap", "0",
     .reason = "it chooses offsets and sizes without it"},
    {"percentage_random", "100", .reason = "a job is wholly random or wholly sequential"},
    {"replay_redirect replay_scale replay_align replay_time_scale replay_skip merge_blktrace_file "
     "merge_blktrace_scalars merge_blktrace_iters",
     .reason = "a job replays its log as it is, though 'foreread replay' can move one"},
    {"hipri hipri_percentage nowait nonvectored uncached userspace_reap sqthread_poll_cpu "
     "libaio_vectored cmd_type readfua md_per_io_size pi_act pi_chk apptag apptag_mask", "0",
     .reason = "its backends make their calls without it"},
    {"cpumask numa_cpu_nodes numa_mem_policy", .reason = "it places threads by cpus_allowed"},
    {"pre_read", "0", .reason = "it warms a file with --cache warm"},
    {"lockfile", "none", .reason = "it locks no file"},
    {"unique_filename", "1", .reason = "it has no clients on other hosts"},
    {"flow_id flow_sleep", "0", .reason = "all its jobs share one flow, and wait their turn"},
    {"log_alternate_epoch_clock_id job_start_clock_id", "0", .reason = "it dates by the time of day"},
    {0},
};
/* clang-format on */

/* These hold a command, whose arguments may hold a password. */
static const char commands[] = "exec_prerun exec_postrun";

bool frd_fio_option_is_private(const char *name)
{
    return frd_name_index(commands, name) >= 0 || frd_fio_option_named(name) == FRD_NOT_FIOS;
}

const char *frd_next_name(const char *name)
{
    name += strcspn(name, " ");
    return name + (*name == ' ');
}

int frd_name_index(const char *names, const char *name)
{
    const size_t length = strlen(name);
    for (int index = 0; *names != '\0'; names = frd_next_name(names), index++)
        if (strcspn(names, " ") == length && strncasecmp(names, name, length) == 0)
            return index;
    return -1;
}

/* Letters added, dropped, changed or swapped. Both names are shorter than FRD_KEY_NAME_BYTES. */
static size_t edit_distance(const char *typed, const char *name, size_t length)
{
    const size_t typed_length = strlen(typed);
    uint8_t cost[FRD_KEY_NAME_BYTES][FRD_KEY_NAME_BYTES] = {{0}};

    for (size_t i = 0; i <= typed_length; i++) {
        for (size_t j = 0; j <= length; j++) {
            uint64_t least = i + j;
            if (i > 0 && j > 0)
                least = frd_min(frd_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                (uint64_t)cost[i - 1][j - 1] +
                                    (tolower((unsigned char)typed[i - 1]) != name[j - 1]));
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                least = frd_min(least, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[typed_length][length];
}

static bool refuse_unknown(const struct frd_job_entry *entry, const char *ours)
{
    const char *const key = entry->value.key;
    const char *nearest = NULL;
    size_t fewest = strlen(key) / 3 + 1;

    if (strncmp(key, "--", 2) == 0)
        return FRD_REFUSE(entry, "in a job file, options have no dashes before them");
    if (strpbrk(key, " \t:") != NULL)
        return FRD_REFUSE(entry, "write one KEY=VALUE on each line, and start comments with ;");
    const struct frd_foreign_keys *row = frd_foreign_keys;
    for (const char *names = ours; names != NULL && strlen(key) < FRD_KEY_NAME_BYTES;
         names = row++->names) {
        for (const char *name = names; *name != '\0'; name = frd_next_name(name)) {
            const size_t edits = edit_distance(key, name, strcspn(name, " "));
            if (edits < fewest) {
                fewest = edits;
                nearest = name;
            }
        }
    }
    if (nearest == NULL && entry->value.place.line == 0) /* on the command line */
        return FRD_FAIL(entry->error, FRD_INVALID, "unknown option '--%.64s'; see --help", key);
    if (nearest == NULL)
        return FRD_REFUSE(entry,
                          "unknown option; 'foreread job --help' lists those that a job takes");
    return FRD_REFUSE(entry, "unknown option; did you mean %.*s?", (int)strcspn(nearest, " "),
                      nearest);
}

bool frd_entry_foreign(const struct frd_job_entry *entry, const char *ours)
{
    const struct frd_job_value *const value = &entry->value;
    const struct frd_foreign_keys *row = frd_foreign_keys;
    while (row->names != NULL && frd_name_index(row->names, value->key) < 0)
        row++;
    if (row->names == NULL)
        return refuse_unknown(entry, ours);

    if (row->harmless != NULL &&
        (row->harmless[0] == '*' || frd_name_index(row->harmless, value->text) >= 0))
        return true;
    if (row->shapes == NULL)
        return FRD_REFUSE(
            entry, "foreread lacks this option, and the run would differ without it: %s; remove it",
            row->reason);
    frd_jobfile_note(entry->jobfile, value->place, "%s is passed over: it only shapes %s",
                     value->key, row->shapes);
    return true;
}
