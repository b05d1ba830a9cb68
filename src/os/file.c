#include "os/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define ZFS_MAGIC 0x2fc12fc1
#define FUSE_MAGIC 0x65735546

/* Filesystems that do not state their alignment take this one, or fall back to the cache. */
enum {
    PAGE_ALIGNMENT = 4096
};

static const char *describe_kind(mode_t mode)
{
    if (S_ISDIR(mode))
        return "a directory";
    if (S_ISFIFO(mode))
        return "a FIFO";
    return S_ISSOCK(mode) ? "a socket" : "a character device";
}

static bool refuse_open(const char *path, int cause, bool direct, struct frd_error *error)
{
    if (cause == ENOENT)
        return FRD_FAIL(error, FRD_INVALID, "%s: %s; 'foreread mkfile FILE 1G' makes a data file",
                        path, strerror(cause));
    if (cause == EINVAL && direct)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "%s: its filesystem refuses O_DIRECT; read it buffered, or move it", path);
    if (cause == EMFILE)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "%s: %s; use fewer clients, or raise 'ulimit -n'",
                        path, strerror(cause));
    return FRD_FAIL(error, FRD_INVALID, "%s: cannot open it: %s; %s", path, strerror(cause),
                    cause == EACCES || cause == EPERM ? "run as a user who may read it"
                                                      : "check the name");
}

bool frd_file_open(struct frd_file *file, const char *path, bool direct, struct frd_error *error)
{
    *file = (struct frd_file){path, -1};

    if (path[0] == '\0')
        return FRD_FAIL(error, FRD_INVALID, "the file's name is empty; is a shell variable unset?");

    /* Opening a FIFO would block, and opening a tape would rewind it. */
    struct stat status;
    if (stat(path, &status) != 0)
        return refuse_open(path, errno, false, error);
    if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode))
        return FRD_FAIL(error, FRD_INVALID, "%s: is %s; name a regular file or a block device",
                        path, describe_kind(status.st_mode));

    file->fd = open(path, O_RDONLY | O_CLOEXEC | (direct ? O_DIRECT : 0));
    return file->fd >= 0 || refuse_open(path, errno, direct, error);
}

void frd_file_close(struct frd_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

static enum frd_store classify(int fd)
{
    struct statfs filesystem;
    if (fstatfs(fd, &filesystem) != 0)
        return FRD_STORE_OTHER;

    switch ((uint32_t)filesystem.f_type) {
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case BTRFS_SUPER_MAGIC:
        return FRD_STORE_LOCAL;
    case TMPFS_MAGIC:
    case RAMFS_MAGIC:
    case HUGETLBFS_MAGIC:
        return FRD_STORE_MEMORY;
    case ZFS_MAGIC:
        return FRD_STORE_OWN_CACHE;
    case FUSE_MAGIC:
    case V9FS_MAGIC:
        return FRD_STORE_REMOTE;
    default:
        return FRD_STORE_OTHER;
    }
}

bool frd_path_is_in_memory(const char *path)
{
    struct stat status;
    const int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool in_memory = fstat(fd, &status) == 0 &&
                           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
                           classify(fd) == FRD_STORE_MEMORY;
    close(fd);
    return in_memory;
}

bool frd_file_inspect(const struct frd_file *file, struct frd_file_facts *facts,
                      struct frd_error *error)
{
    struct stat status;
    if (fstat(file->fd, &status) != 0)
        return FRD_FAIL(error, FRD_FAILED, "%s: fstat: %s", file->path, strerror(errno));

    const bool is_device = S_ISBLK(status.st_mode);
    const off_t size = is_device ? lseek(file->fd, 0, SEEK_END) : status.st_size;
    if (size < 0)
        return FRD_FAIL(error, FRD_FAILED, "%s: cannot tell its size: %s", file->path,
                        strerror(errno));

    *facts = (struct frd_file_facts){
        .size_bytes = (uint64_t)size,
        .allocated_bytes = is_device ? (uint64_t)size : (uint64_t)status.st_blocks * 512,
        .modified_ns =
            (uint64_t)status.st_mtim.tv_sec * FRD_SECOND_NS + (uint64_t)status.st_mtim.tv_nsec,
        .is_device = is_device,
        .store = is_device ? FRD_STORE_LOCAL : classify(file->fd),
    };
    return true;
}

uint32_t frd_file_direct_alignment(const struct frd_file *file)
{
#ifdef STATX_DIOALIGN
    struct statx extended;
    if (statx(file->fd, "", AT_EMPTY_PATH, STATX_DIOALIGN, &extended) == 0 &&
        (extended.stx_mask & STATX_DIOALIGN) != 0)
        return extended.stx_dio_offset_align;
#endif
    struct stat status;
    int sector_bytes;
    if (fstat(file->fd, &status) == 0 && S_ISBLK(status.st_mode) &&
        ioctl(file->fd, BLKSSZGET, &sector_bytes) == 0)
        return (uint32_t)sector_bytes;
    return PAGE_ALIGNMENT;
}

int frd_file_advise(const struct frd_file *file, enum frd_advice advice)
{
    static const int codes[] = {
        [FRD_ADVICE_RANDOM] = POSIX_FADV_RANDOM,
        [FRD_ADVICE_SEQUENTIAL] = POSIX_FADV_SEQUENTIAL,
        [FRD_ADVICE_NOREUSE] = POSIX_FADV_NOREUSE,
    };
    /* A newly opened file is normal already. */
    return advice == FRD_ADVICE_NORMAL ? 0 : posix_fadvise(file->fd, 0, 0, codes[advice]);
}

int frd_file_hint(const struct frd_file *file, uint64_t offset, uint64_t length)
{
    return posix_fadvise(file->fd, (off_t)offset, (off_t)length, POSIX_FADV_WILLNEED);
}

int64_t frd_file_read_untimed(const struct frd_file *file, void *buffer, size_t length,
                              uint64_t offset)
{
    if (lseek(file->fd, (off_t)offset, SEEK_SET) < 0)
        return -errno;
    const ssize_t count = read(file->fd, buffer, length);
    return count >= 0 ? count : -errno;
}
