#include "tools/common/os/ownfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

/* Only Linux's /proc opens a file that has no name. Elsewhere /dev/fd is absent, or acts as dup. */
static bool reach_through_proc(struct frd_own_file *file)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file->fd);
    if (!FRD_ON_LINUX || access(path, F_OK) != 0)
        return false;
    memcpy(file->path, path, sizeof path);
    return true;
}

static int open_named(struct frd_own_file *file, const char *directory, mode_t mode)
{
    frd_own_file_close(file);
    snprintf(file->path, sizeof file->path, "%s/.foreread-%016" PRIx64, directory,
             frd_fresh_seed());
    const int cause = take(file, open(file->path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    file->has_name = cause == 0;
    return cause;
}

int frd_own_file_open(struct frd_own_file *file, const char *directory)
{
    *file = (struct frd_own_file){0};
#ifdef O_TMPFILE
    if (take(file, open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)) == 0 &&
        reach_through_proc(file))
        return 0;
#endif
    return open_named(file, directory, 0666);
}

int frd_own_file_open_scratch(struct frd_own_file *file, const char *directory)
{
    const int cause = frd_own_file_open(file, directory);
    char name[sizeof file->path];
    memcpy(name, file->path, sizeof name);
    if (!file->has_name || !reach_through_proc(file))
        return cause;
    file->has_name = false;
    return unlink(name) == 0 ? 0 : errno;
}

static int open_temporary(struct frd_own_file *file)
{
#ifdef MFD_CLOEXEC
    if (take(file, memfd_create("foreread", MFD_CLOEXEC)) == 0 && reach_through_proc(file))
        return 0;
#endif
    const char *const directory = getenv("TMPDIR");
    return open_named(file, directory != NULL && *directory != '\0' ? directory : "/tmp", 0600);
}

int frd_own_file_open_in_memory(struct frd_own_file *file, uint64_t size_bytes)
{
    *file = (struct frd_own_file){0};
    const int cause = open_temporary(file);
    return cause != 0 || ftruncate(file->fd, (off_t)size_bytes) == 0 ? cause : errno;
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

/* FreeBSD has no such call, and leaves errno as it is. */
static bool rename_unless_taken(const char *from, const char *to)
{
#if defined(__linux__) && defined(RENAME_NOREPLACE)
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0;
#elif defined(RENAME_EXCL)
    return renamex_np(from, to, RENAME_EXCL) == 0;
#else
    (void)from, (void)to;
    return false;
#endif
}

int frd_own_file_publish(const struct frd_own_file *file, const char *path)
{
    /* NFS has only the first of these, and FAT only the second. */
    const int flags = file->has_name ? 0 : AT_SYMLINK_FOLLOW;
    if (linkat(AT_FDCWD, file->path, AT_FDCWD, path, flags) == 0 ||
        (file->has_name && rename_unless_taken(file->path, path)))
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
