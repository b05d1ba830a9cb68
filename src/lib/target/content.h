#ifndef FRD_TARGET_CONTENT_H
#define FRD_TARGET_CONTENT_H

#include "lib/base/warning.h"
#include "lib/target/target.h"

/*
 * Warns of a region that a device would not really have to read. With `keep_cache`, it looks only
 * in ways that leave the cache as it is.
 */
void frd_content_check(const struct frd_target *target, bool keep_cache, bool is_test_file,
                       struct frd_warnings *warnings);

#endif
