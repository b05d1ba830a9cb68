#include "lib/target/content.h"

#include <math.h>
#include <string.h>

#include "lib/base/units.h"
#include "lib/os/extents.h"
#include "lib/os/system.h"

enum {
    SAMPLES = 8,
    SAMPLE_BYTES = 4096,
};

#define SAMPLED_FILES 256.0

/* Usually the first sample settles it. One that cannot be read proves nothing. */
static bool samples_are_zero(const struct frd_file *file, struct frd_region region, uint8_t *buffer)
{
    for (uint64_t sample = 0; sample < SAMPLES; sample++) {
        const uint64_t middle =
            region.offset + region.size_bytes / SAMPLES * sample + region.size_bytes / SAMPLES / 2;
        const int64_t count =
            frd_file_read_untimed(file, buffer, SAMPLE_BYTES, middle - middle % SAMPLE_BYTES);
        if (count <= 0 || buffer[0] != 0 || memcmp(buffer, buffer + 1, (size_t)count - 1) != 0)
            return false;
    }
    return true;
}

static bool is_zero_filled(const struct frd_target *target, bool direct)
{
    struct frd_error ignored = {0};
    struct frd_file file = {.fd = -1};
    uint8_t *const buffer = frd_map_buffers(SAMPLE_BYTES, &ignored);

    /* No readahead: while in flight it would survive eviction, and we may be unable to see it. */
    const bool zero = buffer != NULL && frd_file_open(&file, target->path, direct, &ignored) &&
                      frd_file_advise(&file, FRD_ADVICE_RANDOM) == 0 &&
                      samples_are_zero(&file, target->region, buffer);
    frd_file_close(&file);
    frd_unmap_buffers(buffer, SAMPLE_BYTES);
    return zero;
}

/* Nothing evicts from ZFS's cache, and elsewhere even O_DIRECT may go through the page cache. */
static bool sampling_warms(const struct frd_target *target, const struct frd_storage_map *map,
                           bool direct)
{
    if (target->facts.store == FRD_STORE_OWN_CACHE)
        return true;
    return direct && (!FRD_ON_LINUX || map->encoded_bytes > 0 ||
                      frd_file_direct_alignment(&target->file) == 0);
}

/* Among thousands of files, a sample of each would take as long as the run. They go by weight. */
static bool is_due_a_sample(const struct frd_target *target, struct frd_content *content)
{
    const double before = content->checked_share;
    content->checked_share += target->share;
    return before == 0 ||
           floor(content->checked_share * SAMPLED_FILES) > floor(before * SAMPLED_FILES);
}

void frd_content_check(const struct frd_target *target, bool keep_cache, bool is_test_file,
                       struct frd_content *content, struct frd_warnings *warnings)
{
    const char *const remedy = is_test_file ? FRD_MKFILE " makes a file of real data"
                                            : "the program that made these reads met the same";
    const struct frd_storage_map map =
        frd_storage_map_of(&target->file, &target->facts, target->region);
    const double holes = (double)map.hole_bytes / (double)target->region.size_bytes;
    const double unwritten = (double)map.unwritten_bytes / (double)target->region.size_bytes;

    if (target->region.size_bytes > 0)
        content->empty_share += target->share * (holes + unwritten);
    content->may_be_compressed |= map.encoded_bytes > 0 || !map.is_exact;
    if (holes > FRD_NEGLIGIBLE_EMPTY_SHARE)
        frd_warn(warnings, FRD_WARN_SPARSE_FILE,
                 "%.400s is sparse: %s of the region is holes, and reading those touches no "
                 "device; %s",
                 target->path, frd_show_percent(holes).text, remedy);
    if (unwritten > FRD_NEGLIGIBLE_EMPTY_SHARE)
        frd_warn(warnings, FRD_WARN_UNWRITTEN_FILE,
                 "%.400s was allocated, but %s of the region was never written, and reading that "
                 "touches no device; %s",
                 target->path, frd_show_percent(unwritten).text, remedy);
    if (holes + unwritten > FRD_NEGLIGIBLE_EMPTY_SHARE)
        return;

    const bool direct = keep_cache && target->facts.store != FRD_STORE_MEMORY;
    if (is_due_a_sample(target, content) && !sampling_warms(target, &map, direct) &&
        is_zero_filled(target, direct))
        frd_warn(warnings, FRD_WARN_ZERO_FILLED,
                 "%.400s holds only zeros where sampled, and a filesystem or device may compress "
                 "those away; %s",
                 target->path, remedy);
}
