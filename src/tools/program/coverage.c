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

/* Less than either of these is not worth a warning. */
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

static void explain_calls(struct frd_coverage *coverage, const struct frd_monitor *monitor)
{
    const struct frd_channel *const channel = monitor->ring->channel;
    if (channel->lost_messages > 0)
        add(coverage, ". foreread was held up, and lost %s",
            frd_show_counted(channel->lost_messages, "message").text);
    else if (channel->programs == 0 || monitor->sightings.programs > channel->programs)
        add(coverage, ". A program did not load our library: it is static or setuid, or was "
                      "started without LD_PRELOAD; trace it with strace, for 'foreread replay'");
    else
        add(coverage, ". Some read calls bypassed the C library's functions, as Go's and POSIX "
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

struct frd_coverage frd_coverage_of(const struct frd_monitor *monitor, struct frd_seen seen)
{
    const struct frd_channel *const channel = monitor->ring->channel;
    const struct frd_sightings *const sightings = &monitor->sightings;
    const struct frd_ending *const ending = &monitor->ending;

    const uint64_t header_bytes =
        (channel->programs + 1) * PROGRAM_HEADER_BYTES + channel->libraries * LIBRARY_HEADER_BYTES;
    const uint64_t by_calls =
        excess(ending->call_bytes, seen.call_bytes + channel->other_bytes + header_bytes);
    const uint64_t by_faults =
        frd_max(excess(ending->major_faults, sightings->major_faults), sightings->lost_samples) *
        frd_page_bytes();

    /* The kernel counts these kinds of reading only when they reach the device. */
    const bool is_unsampled =
        sightings->sampling_cause != 0 && suspect_bytes(monitor->files) > LITTLE_BYTES;
    const bool is_blind = is_unsampled || sightings->has_queue || ending->call_bytes == FRD_UNKNOWN;
    const uint64_t by_device = is_blind ? excess(ending->device_bytes, seen.file_bytes) : 0;

    const uint64_t missed = frd_max(by_calls + by_faults, by_device);
    struct frd_coverage coverage = {
        .unseen_share = missed > 0 ? (double)missed / (double)(missed + seen.file_bytes) : 0};
    const bool is_much = missed > LITTLE_BYTES && coverage.unseen_share > LITTLE_SHARE;

    if (is_much) {
        add(&coverage, "the recording missed %s of the command's reading (%s%s)",
            frd_show_percent(coverage.unseen_share).text, frd_show_bytes(missed).text,
            missed == by_device ? " from the device, readahead included" : "");
    } else if (is_blind) {
        coverage.unseen_share = NAN;
        add(&coverage, "the recording may have missed reads, and the kernel's counts do not say "
                       "how many");
    } else {
        return coverage;
    }

    if (sightings->has_queue)
        add(&coverage, ". It set up io_uring or libaio, whose reads we cannot see; set it to use "
                       "synchronous reads");
    if (ending->call_bytes == FRD_UNKNOWN)
        add(&coverage, ". This kernel keeps no /proc/self/io to check the recording against");
    if (by_calls > LITTLE_BYTES / 2)
        explain_calls(&coverage, monitor);
    if (by_faults > LITTLE_BYTES / 2 || is_unsampled)
        explain_faults(&coverage, sightings);
    return coverage;
}
