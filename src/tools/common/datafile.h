#ifndef FRD_TOOLS_COMMON_DATAFILE_H
#define FRD_TOOLS_COMMON_DATAFILE_H

#include "lib/base/watch.h"
#include "tools/common/os/ownfile.h"

/* Makes a new file of data that neither compresses nor repeats, or makes nothing. */
bool frd_datafile_make(const char *path, uint64_t size_bytes, const struct frd_watch *watch,
                       struct frd_error *error);

/* The same without a name, for this process alone. Close it either way. */
bool frd_datafile_make_scratch(struct frd_own_file *file, const char *directory,
                               uint64_t size_bytes, const struct frd_watch *watch,
                               struct frd_error *error);

#endif
