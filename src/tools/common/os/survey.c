#include "tools/common/os/survey.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#else
#include <sys/param.h>

#include <sys/mount.h>
#endif

#include "lib/os/file.h"

/* These differ for each process, or have gone with it, so what is there now says nothing. */
static bool is_private(const char *path)
{
    static const char *const starts[] = {"/proc/",     "/sys/",       "/dev/fd/",    "/dev/pts/",
                                         "/dev/stdin", "/dev/stdout", "/dev/stderr", "/memfd:"};
    for (size_t i = 0; i < FRD_COUNT_OF(starts); i++)
        if (strncmp(path, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* Such files look regular, but reading one may block, or take its data from somebody else. */
static bool is_made_by_kernel(const char *path)
{
    struct statfs filesystem;
    if (statfs(path, &filesystem) != 0)
        return false;
#ifdef __linux__
    static const uint32_t types[] = {
        PROC_SUPER_MAGIC, SYSFS_MAGIC,    DEBUGFS_MAGIC,      TRACEFS_MAGIC,       SECURITYFS_MAGIC,
        SELINUX_MAGIC,    BPF_FS_MAGIC,   CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC, EFIVARFS_MAGIC,
        PSTOREFS_MAGIC,   BINFMTFS_MAGIC, NSFS_MAGIC,
    };
    for (size_t i = 0; i < FRD_COUNT_OF(types); i++)
        if ((uint32_t)filesystem.f_type == types[i])
            return true;
#else
    static const char *const types[] = {"procfs",  "linprocfs", "linsysfs", "lindebugfs",
                                        "fdescfs", "devfs",     "mqueuefs"};
    for (size_t i = 0; i < FRD_COUNT_OF(types); i++)
        if (strcmp(filesystem.f_fstypename, types[i]) == 0)
            return true;
#endif
    return false;
}

static struct frd_survey survey_device(const char *path, dev_t device)
{
    struct frd_file file;
    struct frd_file_facts facts = {0};
    struct frd_error error = {0};
    const bool is_known =
        frd_file_open(&file, path, false, &error) && frd_file_inspect(&file, &facts, &error);
    frd_file_close(&file);
    return (struct frd_survey){
        .cause = is_known ? 0 : ENXIO, .size_bytes = facts.size_bytes, .device = (uint64_t)device};
}

struct frd_survey frd_survey_path(const char *path)
{
    struct stat status;
    if (is_private(path))
        return (struct frd_survey){.is_special = true};
    if (stat(path, &status) != 0)
        return (struct frd_survey){.cause = errno};
    if (!S_ISBLK(status.st_mode) && (!S_ISREG(status.st_mode) || is_made_by_kernel(path)))
        return (struct frd_survey){.is_special = true};
    if (faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) != 0)
        return (struct frd_survey){.cause = errno};
    if (S_ISBLK(status.st_mode))
        return survey_device(path, status.st_rdev);
    return (struct frd_survey){.size_bytes = (uint64_t)status.st_size,
                               .device = (uint64_t)status.st_dev,
                               .inode = status.st_ino};
}
