#ifndef FRD_RUN_DATAFILE_H
#define FRD_RUN_DATAFILE_H

#include "base/watch.h"

/* Makes a new file of data that neither compresses nor repeats, or makes nothing. */
bool frd_datafile_make(const char *path, uint64_t size_bytes, const struct frd_watch *watch,
                       struct frd_error *error);

#endif
