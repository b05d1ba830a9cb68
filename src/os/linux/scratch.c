#include "os/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/random.h"
#include "os/process.h"

static int create_nameless(void)
{
    int fd = open(".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;

    /* Some filesystems lack O_TMPFILE. */
    char name[] = ".foreread-XXXXXX";
    fd = mkostemp(name, O_CLOEXEC);
    if (fd >= 0)
        unlink(name);
    return fd;
}

static int fill(int fd, uint64_t size_bytes)
{
    struct frd_random random = {frd_fresh_seed()};
    uint64_t chunk[4096];

    for (uint64_t done = 0; done < size_bytes;) {
        for (size_t i = 0; i < FRD_COUNT_OF(chunk); i++)
            chunk[i] = frd_random_next(&random);
        const ssize_t count = write(fd, chunk, frd_min(sizeof chunk, size_bytes - done));
        if (count <= 0)
            return count == 0 ? ENOSPC : errno;
        done += (uint64_t)count;
    }
    return fsync(fd) == 0 ? 0 : errno;
}

int frd_scratch_open(struct frd_scratch *scratch, uint64_t size_bytes)
{
    scratch->fd = create_nameless();
    if (scratch->fd < 0)
        return errno;
    snprintf(scratch->path, sizeof scratch->path, "/proc/self/fd/%d", scratch->fd);
    return access(scratch->path, R_OK) == 0 ? fill(scratch->fd, size_bytes) : errno;
}

int frd_scratch_adopt(struct frd_scratch *scratch, const char *path)
{
    scratch->fd = open(path, O_RDONLY | O_CLOEXEC);
    const int cause = scratch->fd < 0 ? errno : 0;
    snprintf(scratch->path, sizeof scratch->path, "/proc/self/fd/%d", scratch->fd);
    return unlink(path) == 0 || cause != 0 ? cause : errno;
}

uint64_t frd_free_bytes(const char *directory)
{
    struct statvfs status;
    return statvfs(directory, &status) == 0 ? (uint64_t)status.f_bavail * status.f_frsize
                                            : FRD_UNKNOWN;
}

void frd_scratch_close(struct frd_scratch *scratch)
{
    if (scratch->fd >= 0)
        close(scratch->fd);
    scratch->fd = -1;
}
