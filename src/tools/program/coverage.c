#include "tools/program/coverage.h"

#include <math.h>

#include "lib/base/units.h"
#include "tools/program/page_watch.h"

/* The kernel and the loader read the headers of what they load, before our library is there. */
#define PROGRAM_HEADER_BYTES (32 * FRD_KIB)

#define LITTLE_BYTES (64 * FRD_KIB)
#define LITTLE_SHARE 0.02

/* The kernel's count of bytes from the disk takes in directories and inodes too. */
#define METADATA_BYTES FRD_MIB
#define METADATA_SHARE 0.1

static uint64_t excess(uint64_t count, uint64_t explained)
{
    return count != FRD_UNKNOWN && count > explained ? count - explained : 0;
}

bool frd_calls_are_all(const struct frd_used_files *files, const struct frd_ending *ending,
                       const struct frd_seen *seen)
{
    /* A file without seen calls has its pages in the trace, however it was read. */
    uint64_t explained = seen->call_bytes + (seen->programs + 1) * PROGRAM_HEADER_BYTES;
    for (const struct frd_used_file *file = files->each; file < files->each + files->paths.count;
         file++)
        if (file->watch != NULL && file->call_bytes == 0 && !file->is_code && !file->is_mapped)
            explained += file->watch->size_bytes;
    return (double)excess(ending->call_bytes, explained) <=
           LITTLE_BYTES + LITTLE_SHARE * (double)explained;
}

static void add(struct frd_coverage *coverage, const char *sentence)
{
    coverage->doubt =
        coverage->doubt != NULL ? frd_join(coverage->doubt, ". Also, ", sentence) : sentence;
}

/* After these, nobody can say how much was missed. */
static void add_blind_spots(struct frd_coverage *coverage, const struct frd_seen *seen,
                            const char *hidden)
{
    if (seen->unwatched[0] != '\0')
        add(coverage, frd_text("the trace has only the files of --only and of calls through the C "
                               "library, because %s",
                               seen->unwatched));
    if (seen->lacked_privileges)
        add(coverage, "a setuid program ran without its privileges; record as root");
    if (seen->cached_bytes > LITTLE_BYTES)
        add(coverage, frd_text("%s of its data was cached already, so the trace has all of that, "
                               "read or not; record with --cold",
                               frd_show_bytes(seen->cached_bytes).text));
    if (hidden != NULL)
        add(coverage, frd_text("the kernel hides which pages of %.300s are cached, so the trace is "
                               "rough there; record as the file's owner, and not on ZFS",
                               hidden));
}

struct frd_coverage frd_coverage_of(const struct frd_used_files *files,
                                    const struct frd_ending *ending, const struct frd_seen *seen)
{
    uint64_t explained = 0;
    const char *hidden = NULL;
    for (const struct frd_used_file *file = files->each; file < files->each + files->paths.count;
         file++) {
        const struct frd_file_watch *const watch = file->watch;
        const bool is_hidden = watch != NULL && watch->is_hidden;
        explained += frd_max(file->call_bytes, watch == NULL ? 0
                                               : is_hidden   ? watch->size_bytes
                                                             : watch->arrived_bytes);
        if (is_hidden && frd_is_data(file) && watch->size_bytes > LITTLE_BYTES &&
            (file->call_bytes == 0 || file->is_mapped))
            hidden = file->path;
    }

    struct frd_coverage coverage = {0};
    add_blind_spots(&coverage, seen, hidden);
    const bool is_blind = coverage.doubt != NULL;

    /* With --only, the rest of the disk's bytes are the other files'. */
    const uint64_t missed =
        files->prefixes.count == 0 ? excess(ending->device_bytes, explained) : 0;
    const double share = missed > 0 ? (double)missed / (double)ending->device_bytes : 0;
    if (missed > METADATA_BYTES && share > METADATA_SHARE)
        add(&coverage, frd_text("%s of what came from the disk (%s) was not seen to arrive in the "
                                "cache. It was read with O_DIRECT, was of directories, or was "
                                "evicted and read again, as when memory is short",
                                frd_show_percent(share).text, frd_show_bytes(missed).text));
    if (seen->lost_messages > 0)
        add(&coverage, frd_text("foreread was held up, and lost %s",
                                frd_show_counted(seen->lost_messages, "call").text));
    coverage.unseen_share = is_blind || seen->lost_messages > 0 ? NAN : share;
    return coverage;
}
