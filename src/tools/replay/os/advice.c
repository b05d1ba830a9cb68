#include "tools/replay/os/advice.h"

#include <fcntl.h>

static int advise_mapping(const struct frd_mapping *mapping, struct frd_region region, int code)
{
    const uint64_t page = region.offset & ~((uint64_t)sysconf(_SC_PAGESIZE) - 1);
    const uint64_t end = frd_min(region.offset + region.size_bytes, mapping->size_bytes);
    if (page >= end) /* the file has shrunk */
        return ENXIO;
    return madvise(mapping->data + page, end - page, code) == 0 ? 0 : errno;
}

static int advise_file(enum frd_op op, const struct frd_file *file, struct frd_region region)
{
#ifdef POSIX_FADV_NORMAL
    static const int codes[FRD_OP_COUNT] = {
        [FRD_OP_FADV_DONTNEED] = POSIX_FADV_DONTNEED,
        [FRD_OP_FADV_NORMAL] = POSIX_FADV_NORMAL,
        [FRD_OP_FADV_RANDOM] = POSIX_FADV_RANDOM,
        [FRD_OP_FADV_SEQUENTIAL] = POSIX_FADV_SEQUENTIAL,
        [FRD_OP_FADV_NOREUSE] = POSIX_FADV_NOREUSE,
    };
    return posix_fadvise(file->fd, (off_t)region.offset, (off_t)region.size_bytes, codes[op]);
#else
    (void)region;
    return op == FRD_OP_FADV_RANDOM ? frd_file_advise(file, FRD_ADVICE_RANDOM) : ENOTSUP;
#endif
}

int frd_advice_give(enum frd_op op, const struct frd_file *file, const struct frd_mapping *mapping,
                    struct frd_region region)
{
    switch (op) {
    case FRD_OP_FADV_WILLNEED:
        return frd_file_hint(file, region.offset, region.size_bytes);
    case FRD_OP_MADV_WILLNEED:
        return advise_mapping(mapping, region, MADV_WILLNEED);
    case FRD_OP_MADV_NORMAL:
        return advise_mapping(mapping, region, MADV_NORMAL);
    case FRD_OP_MADV_RANDOM:
        return advise_mapping(mapping, region, MADV_RANDOM);
    case FRD_OP_MADV_SEQUENTIAL:
        return advise_mapping(mapping, region, MADV_SEQUENTIAL);
    default:
        return advise_file(op, file, region);
    }
}
