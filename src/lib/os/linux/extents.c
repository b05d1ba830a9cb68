#include <linux/fiemap.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "lib/os/port.h"

#define ENCODED_FLAGS (FIEMAP_EXTENT_ENCODED | FIEMAP_EXTENT_DATA_INLINE)

enum {
    EXTENTS_AT_ONCE = 256
};

/* FIEMAP alone tells unwritten extents from written ones, cached or not. */
static bool walk_extents(int fd, struct frd_region region, struct fiemap *query,
                         struct frd_storage_map *map)
{
    const uint64_t end = region.offset + region.size_bytes;

    map->hole_bytes = region.size_bytes;
    for (uint64_t at = region.offset; at < end;) {
        /* Data counts as unwritten until it has been synced. */
        *query = (struct fiemap){.fm_start = at,
                                 .fm_length = end - at,
                                 .fm_flags = FIEMAP_FLAG_SYNC,
                                 .fm_extent_count = EXTENTS_AT_ONCE};
        if (syscall(SYS_ioctl, fd, FS_IOC_FIEMAP, query) != 0) /* musl's ioctl takes an int */
            return false;

        const uint64_t asked_from = at;
        for (uint32_t i = 0; i < query->fm_mapped_extents; i++) {
            const struct fiemap_extent *const extent = &query->fm_extents[i];
            const uint64_t from = frd_max(at, extent->fe_logical);
            const uint64_t to = frd_min(end, extent->fe_logical + extent->fe_length);
            if (to <= from)
                continue;
            map->hole_bytes -= to - from;
            map->unwritten_bytes += extent->fe_flags & FIEMAP_EXTENT_UNWRITTEN ? to - from : 0;
            map->encoded_bytes += extent->fe_flags & ENCODED_FLAGS ? to - from : 0;
            at = to;
        }
        if (at == asked_from)
            break;
    }
    return true;
}

bool frd_port_map_extents(int fd, struct frd_region region, struct frd_storage_map *map)
{
    struct fiemap *const query =
        calloc(1, sizeof *query + EXTENTS_AT_ONCE * sizeof(struct fiemap_extent));
    const bool walked = query != NULL && walk_extents(fd, region, query, map);
    free(query);
    return walked;
}
