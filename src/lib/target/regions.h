/* Regions of files, which may overlap: two clients or two jobs can read the same bytes. */
#ifndef FRD_TARGET_REGIONS_H
#define FRD_TARGET_REGIONS_H

#include "lib/target/target.h"

/* Zeroed, it is empty. */
struct frd_regions {
    struct frd_file_region *each;
    size_t count;
    bool failed; /* memory ran out */
};

void frd_regions_add_targets(struct frd_regions *regions, const struct frd_targets *targets);
void frd_regions_add_all(struct frd_regions *regions, const struct frd_regions *others);

/* Each byte counts once. FRD_UNKNOWN if memory ran out. It reorders the regions. */
uint64_t frd_regions_bytes(struct frd_regions *regions);

/* Leaves it empty. */
void frd_regions_free(struct frd_regions *regions);

#endif
