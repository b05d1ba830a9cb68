#include "tools/common/os/ownfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "lib/os/process.h"

#define CHUNK_BYTES FRD_MIB

static int take(struct frd_own_file *file, int fd)
{
    if (fd < 0)
        return errno;
    file->fd = fd;
    file->is_open = true;
    file->random = (struct frd_random){frd_fresh_seed()};
    return 0;
}

static int reach_through_proc(struct frd_own_file *file)
{
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
    return access(file->path, F_OK) == 0 ? 0 : errno;
}

int frd_own_file_open(struct frd_own_file *file, const char *directory)
{
    *file = (struct frd_own_file){0};
    if (take(file, open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)) == 0 &&
        reach_through_proc(file) == 0)
        return 0;
    frd_own_file_close(file);

    snprintf(file->path, sizeof file->path, "%s/.foreread-%d", directory, getpid());
    const int cause = take(file, open(file->path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    file->has_name = cause == 0;
    return cause;
}

int frd_own_file_open_scratch(struct frd_own_file *file, const char *directory)
{
    const int cause = frd_own_file_open(file, directory);
    if (!file->has_name)
        return cause;
    if (unlink(file->path) != 0)
        return errno;
    file->has_name = false;
    return reach_through_proc(file);
}

int frd_own_file_open_in_memory(struct frd_own_file *file, uint64_t size_bytes)
{
    *file = (struct frd_own_file){0};
    const int cause = take(file, memfd_create("foreread", MFD_CLOEXEC));
    if (cause != 0)
        return cause;
    return ftruncate(file->fd, (off_t)size_bytes) == 0 ? reach_through_proc(file) : errno;
}

static int write_all(int fd, const void *data, size_t length)
{
    for (const uint8_t *next = data; length > 0;) {
        const ssize_t count = write(fd, next, length);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return count == 0 ? ENOSPC : errno;
        next += count;
        length -= (size_t)count;
    }
    return 0;
}

int frd_own_file_grow(struct frd_own_file *file, uint64_t size_bytes)
{
    if (file->chunk == NULL)
        file->chunk = malloc(CHUNK_BYTES);
    int cause = file->chunk == NULL ? ENOMEM : 0;

    for (uint64_t done = 0; cause == 0 && done < size_bytes; done += CHUNK_BYTES) {
        struct frd_random random = file->random; /* a copy, which the stores cannot alias */
        for (size_t i = 0; i < CHUNK_BYTES / sizeof *file->chunk; i++)
            file->chunk[i] = frd_random_next(&random);
        file->random = random;
        cause = write_all(file->fd, file->chunk, frd_min(CHUNK_BYTES, size_bytes - done));
    }
    return cause;
}

int frd_own_file_sync(const struct frd_own_file *file)
{
    return fsync(file->fd) == 0 ? 0 : errno;
}

int frd_own_file_publish(const struct frd_own_file *file, const char *path)
{
    /* NFS has only the first of these, and FAT only the second. */
    const int flags = file->has_name ? 0 : AT_SYMLINK_FOLLOW;
    if (linkat(AT_FDCWD, file->path, AT_FDCWD, path, flags) == 0 ||
        (file->has_name && renameat2(AT_FDCWD, file->path, AT_FDCWD, path, RENAME_NOREPLACE) == 0))
        return 0;
    return errno;
}

void frd_own_file_close(struct frd_own_file *file)
{
    if (file->is_open)
        close(file->fd);
    if (file->has_name)
        unlink(file->path);
    free(file->chunk);
    *file = (struct frd_own_file){0};
}

uint64_t frd_free_bytes(const char *directory)
{
    struct statvfs status;
    const bool is_stated = statvfs(directory, &status) == 0 && status.f_blocks != 0;
    return is_stated ? (uint64_t)status.f_bavail * status.f_frsize : FRD_UNKNOWN;
}
