#include "os/newfile.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/units.h"

static bool refuse_existing(const char *path, struct frd_error *error)
{
    return FRD_FAIL(error, FRD_INVALID, "%s: exists already; remove it, or choose another name",
                    path);
}

static bool refuse_creation(const char *path, struct frd_error *error)
{
    return FRD_FAIL(error, FRD_INVALID, "%s: cannot create it: %s", path, strerror(errno));
}

static bool check_room(const char *path, const char *directory, uint64_t size_bytes,
                       struct frd_error *error)
{
    struct statvfs filesystem;
    if (statvfs(directory, &filesystem) != 0)
        return refuse_creation(path, error);

    const uint64_t free_bytes = (uint64_t)filesystem.f_bavail * filesystem.f_frsize;
    const bool states_its_size = filesystem.f_blocks != 0;
    if (states_its_size && size_bytes > free_bytes)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "%s: not enough space: %s wanted, %s free; choose a smaller size", path,
                        frd_show_bytes(size_bytes).text, frd_show_bytes(free_bytes).text);
    return true;
}

bool frd_new_file_open(struct frd_new_file *file, const char *path, uint64_t size_bytes,
                       struct frd_error *error)
{
    *file = (struct frd_new_file){.path = path, .fd = -1};

    struct stat status;
    if (lstat(path, &status) == 0)
        return refuse_existing(path, error);
    if (errno != ENOENT || path[0] == '\0' || path[strlen(path) - 1] == '/')
        return refuse_creation(path, error);

    char copy[FRD_PATH_BYTES];
    snprintf(copy, sizeof copy, "%s", path);
    const char *const directory = dirname(copy);
    if (!check_room(path, directory, size_bytes, error))
        return false;

    /* A nameless file leaves nothing behind even after SIGKILL. Naming it takes /proc. */
    if (access("/proc/self/fd", X_OK) == 0)
        file->fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file->fd >= 0)
        return true;

    snprintf(file->scratch_path, sizeof file->scratch_path, "%s/.foreread-%d", directory, getpid());
    file->fd = open(file->scratch_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (file->fd >= 0)
        return true;
    file->scratch_path[0] = '\0';
    return refuse_creation(path, error);
}

bool frd_new_file_write(struct frd_new_file *file, const void *data, size_t length,
                        struct frd_error *error)
{
    for (const uint8_t *next = data; length > 0;) {
        const ssize_t count = write(file->fd, next, length);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return FRD_FAIL(error, FRD_FAILED, "%s: cannot write: %s", file->path,
                            strerror(count == 0 ? ENOSPC : errno));
        next += count;
        length -= (size_t)count;
    }
    return true;
}

bool frd_new_file_sync(struct frd_new_file *file, struct frd_error *error)
{
    return fsync(file->fd) == 0 ||
           FRD_FAIL(error, FRD_FAILED, "%s: cannot sync: %s", file->path, strerror(errno));
}

static int give_name(const struct frd_new_file *file)
{
    if (file->scratch_path[0] == '\0') {
        char self[64];
        snprintf(self, sizeof self, "/proc/self/fd/%d", file->fd);
        return linkat(AT_FDCWD, self, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW);
    }
    /* NFS has only the first of these, and FAT only the second. */
    if (link(file->scratch_path, file->path) == 0)
        return 0;
    return renameat2(AT_FDCWD, file->scratch_path, AT_FDCWD, file->path, RENAME_NOREPLACE);
}

bool frd_new_file_publish(struct frd_new_file *file, struct frd_error *error)
{
    if (give_name(file) != 0)
        return errno == EEXIST ? refuse_existing(file->path, error)
                               : refuse_creation(file->path, error);
    return frd_new_file_sync(file, error);
}

void frd_new_file_close(struct frd_new_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    if (file->scratch_path[0] != '\0')
        unlink(file->scratch_path);
    file->fd = -1;
}
