#include "lib/base/userfile.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool frd_userfile_refuse(const char *path, const char *wanted, struct frd_error *error)
{
    return FRD_FAIL(error, FRD_INVALID, "%s: %s; name %s", path, strerror(errno), wanted);
}

FILE *frd_userfile_open(const char *path, const char *wanted, struct frd_error *error)
{
    FILE *const in = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (in == NULL)
        frd_userfile_refuse(path, wanted, error);
    return in;
}

void frd_userfile_close(FILE *in)
{
    if (in != stdin)
        fclose(in);
}

const char *frd_userfile_title(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool frd_userfile_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Disks and tapes are character devices too, on some systems. */
static bool is_harmless_device(const struct stat *device)
{
    static const char *const paths[] = {"/dev/null", "/dev/full", "/dev/tty", "/dev/stdout",
                                        "/dev/stderr"};
    struct stat known;
    for (size_t i = 0; i < FRD_COUNT_OF(paths); i++)
        if (stat(paths[i], &known) == 0 && S_ISCHR(known.st_mode) &&
            known.st_rdev == device->st_rdev)
            return true;
    return false;
}

/* By reading, because the kernel's own files give their size as 0. */
static bool is_empty_or_starts_with(const char *path, const char *signature)
{
    FILE *const in = fopen(path, "re");
    if (in == NULL)
        return false;

    size_t matched = 0;
    while (signature[matched] != '\0' && getc(in) == signature[matched])
        matched++;
    const bool is_empty = matched == 0 && feof(in);
    fclose(in);
    return is_empty || signature[matched] == '\0';
}

bool frd_userfile_may_write(const char *path, const char *signature)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (S_ISCHR(status.st_mode))
        return is_harmless_device(&status);
    if (S_ISREG(status.st_mode))
        return is_empty_or_starts_with(path, signature);
    return !S_ISBLK(status.st_mode);
}
