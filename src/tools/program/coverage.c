#include "tools/program/coverage.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/units.h"
#include "lib/os/host.h"

/* The kernel and the loader read the headers of what they load, before our library is there. */
#define PROGRAM_HEADER_BYTES (8 * FRD_KIB)
#define LIBRARY_HEADER_BYTES FRD_KIB
#define PROGRAM_HEADER_CALLS 16
#define LIBRARY_HEADER_CALLS 2

/* What is missed draws a warning if it is over this share, and these bytes or calls. */
#define LITTLE_CALLS 256
#define LITTLE_BYTES (64 * FRD_KIB)
#define LITTLE_SHARE 0.02

FRD_PRINTF(2, 3) static void add(struct frd_coverage *coverage, const char *format, ...)
{
    const size_t used = strlen(coverage->doubt);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(coverage->doubt + used, sizeof coverage->doubt - used, format, arguments);
    va_end(arguments);
}

static uint64_t excess(uint64_t count, uint64_t explained)
{
    return count != FRD_UNKNOWN && count > explained ? count - explained : 0;
}

/* The size of the data files that were mapped, or opened and never read in our sight. */
static uint64_t suspect_bytes(const struct frd_used_files *files)
{
    uint64_t bytes = 0;
    for (const struct frd_used_file *file = files->each; file < files->each + files->paths.count;
         file++)
        if (frd_is_data(file) && (file->is_mapped || !file->is_read) &&
            file->size_bytes != FRD_UNKNOWN)
            bytes += file->size_bytes;
    return bytes;
}

static bool has_unwatched_program(const struct frd_monitor *monitor)
{
    const uint64_t watched = monitor->ring->channel->programs;
    return watched == 0 || monitor->sightings.programs > watched;
}

static double share_of(uint64_t missed, uint64_t seen)
{
    return missed > 0 ? (double)missed / (double)(missed + seen) : 0;
}

static void explain_calls(struct frd_coverage *coverage, const struct frd_monitor *monitor)
{
    const struct frd_channel *const channel = monitor->ring->channel;
    if (channel->lost_messages > 0)
        add(coverage, ". foreread was held up, and lost %s",
            frd_show_counted(channel->lost_messages, "message").text);
    else if (has_unwatched_program(monitor))
        add(coverage, ". A program did not load our library: it is static or setuid, or was "
                      "started without LD_PRELOAD; trace it with strace, for 'foreread replay'");
    else
        add(coverage,
            ". Some read calls bypassed the C library's functions, as Go's, popen's and POSIX "
            "AIO's do, or shared a file position; trace them with strace, for 'foreread "
            "replay'");
}

static void explain_faults(struct frd_coverage *coverage, const struct frd_sightings *sightings)
{
    if (sightings->sampling_cause != 0)
        add(coverage,
            ". The kernel would not sample faults (%s), so we see neither mapped files nor "
            "io_uring; that takes root, or kernel.perf_event_paranoid at 2 or less",
            strerror(sightings->sampling_cause));
    else if (sightings->lost_samples > 0)
        add(coverage, ". Faults came too fast, and the kernel dropped %s",
            frd_show_counted(sightings->lost_samples, "sample").text);
    else
        add(coverage, ". Some faults happened inside system calls, which we cannot sample");
}

/* What the kernel counted, and we did not see. */
struct gap {
    uint64_t calls;
    uint64_t call_bytes;
    uint64_t fault_bytes;
    bool is_unsampled; /* there are files that may have been read by faults or io_uring */
};

static struct gap find_gap(const struct frd_monitor *monitor, struct frd_seen seen)
{
    const struct frd_channel *const channel = monitor->ring->channel;
    const struct frd_sightings *const sightings = &monitor->sightings;
    const struct frd_ending *const ending = &monitor->ending;
    const uint64_t programs = channel->programs + 1, libraries = channel->libraries;

    return (struct gap){
        excess(ending->calls, seen.calls + channel->other_calls + programs * PROGRAM_HEADER_CALLS +
                                  libraries * LIBRARY_HEADER_CALLS),
        excess(ending->call_bytes, seen.call_bytes + channel->other_bytes +
                                       programs * PROGRAM_HEADER_BYTES +
                                       libraries * LIBRARY_HEADER_BYTES),
        frd_max(excess(ending->major_faults, sightings->major_faults), sightings->lost_samples) *
            frd_page_bytes(),
        sightings->sampling_cause != 0 && suspect_bytes(monitor->files) > LITTLE_BYTES,
    };
}

static void explain(struct frd_coverage *coverage, const struct frd_monitor *monitor,
                    struct gap gap)
{
    if (monitor->sightings.has_queue)
        add(coverage, ". It set up io_uring or libaio, whose reads we cannot see; set it to use "
                      "synchronous reads");
    if (monitor->ending.call_bytes == FRD_UNKNOWN)
        add(coverage, ". This kernel keeps no /proc/self/io to check the recording against");
    if (gap.call_bytes > LITTLE_BYTES / 2 || gap.calls > LITTLE_CALLS ||
        has_unwatched_program(monitor))
        explain_calls(coverage, monitor);
    if (gap.fault_bytes > LITTLE_BYTES / 2 || gap.is_unsampled)
        explain_faults(coverage, &monitor->sightings);
}

struct frd_coverage frd_coverage_of(const struct frd_monitor *monitor, struct frd_seen seen)
{
    const struct gap gap = find_gap(monitor, seen);

    /* The kernel counts these kinds of reading only when they reach the device. */
    const bool is_blind = gap.is_unsampled || monitor->sightings.has_queue ||
                          monitor->ending.call_bytes == FRD_UNKNOWN;
    const uint64_t device_bytes =
        is_blind ? excess(monitor->ending.device_bytes, seen.file_bytes) : 0;
    const uint64_t bytes = frd_max(gap.call_bytes + gap.fault_bytes, device_bytes);
    const double call_share = share_of(gap.calls, seen.file_reads);
    struct frd_coverage coverage = {.unseen_share = share_of(bytes, seen.file_bytes)};

    if (bytes > LITTLE_BYTES && coverage.unseen_share > LITTLE_SHARE) {
        add(&coverage, "the recording missed %s of the command's reading (%s%s)",
            frd_show_percent(coverage.unseen_share).text, frd_show_bytes(bytes).text,
            bytes == device_bytes ? " from the device, readahead included" : "");
    } else if (gap.calls > LITTLE_CALLS && call_share > LITTLE_SHARE) {
        coverage.unseen_share = call_share;
        add(&coverage, "the recording missed %s of the command's reading (%s)",
            frd_show_percent(call_share).text, frd_show_counted(gap.calls, "call").text);
    } else if (is_blind || has_unwatched_program(monitor)) {
        coverage.unseen_share = NAN;
        add(&coverage, "the recording may have missed reads, and the kernel's counts do not say "
                       "how many");
    }
    if (coverage.doubt[0] != '\0')
        explain(&coverage, monitor, gap);
    return coverage;
}
