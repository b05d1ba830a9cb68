#ifndef FRD_TARGET_CONTENT_H
#define FRD_TARGET_CONTENT_H

#include "lib/base/warning.h"
#include "lib/target/target.h"

/* What the files of a run hold. Zeroed to begin with. */
struct frd_content {
    double checked_share; /* of the targets so far that hold data */
    double empty_share;   /* of the run's bytes, those in holes or never written */
    bool may_be_compressed;
};

/* Database files have a few holes as a matter of course. */
#define FRD_NEGLIGIBLE_EMPTY_SHARE 0.01

/*
 * Adds a file to `content`, and warns of a region that a device would not really have to read. With
 * `keep_cache`, it looks only in ways that leave the cache as it is.
 */
void frd_content_check(const struct frd_target *target, bool keep_cache, bool is_test_file,
                       struct frd_content *content, struct frd_warnings *warnings);

#endif
