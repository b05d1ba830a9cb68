/* A file that gets its name only once it is whole, and never replaces another. */
#ifndef FRD_OS_NEWFILE_H
#define FRD_OS_NEWFILE_H

#include "base/error.h"

struct frd_new_file {
    const char *path;
    int fd;
    char scratch_path[FRD_PATH_BYTES + 32]; /* "" where the file can stay nameless meanwhile */
};

/* Refuses a path that exists, and a size that does not fit. */
bool frd_new_file_open(struct frd_new_file *file, const char *path, uint64_t size_bytes,
                       struct frd_error *error);
bool frd_new_file_write(struct frd_new_file *file, const void *data, size_t length,
                        struct frd_error *error);
bool frd_new_file_sync(struct frd_new_file *file, struct frd_error *error);
bool frd_new_file_publish(struct frd_new_file *file, struct frd_error *error);

/* Whatever was not published is gone afterwards. */
void frd_new_file_close(struct frd_new_file *file);

#endif
