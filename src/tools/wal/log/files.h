/* Opening the files of a data directory, many of which may rightly be absent. */
#ifndef FRD_TOOLS_WAL_LOG_FILES_H
#define FRD_TOOLS_WAL_LOG_FILES_H

#include "lib/base/lines.h"
#include "lib/os/file.h"

/* Leaves room in a path for the longest name that we add. */
bool frd_wal_check_directory(const char *directory, struct frd_error *error);

/* A file that does not exist gives false and no error. Other failures give an error too. */
bool frd_wal_open_file(struct frd_file *file, const char *path, struct frd_error *error);

/* Calls `take` with each line that is not blank. False as above, or if `take` refuses a line. */
bool frd_wal_read_lines(const char *path, bool (*take)(void *context, const char *line),
                        void *context, struct frd_error *error);

#endif
