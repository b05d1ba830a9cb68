/* Small text files under /proc and /sys. A missing one is no error: the fact is just unknown. */
#ifndef FRD_OS_LINUX_SYSFS_H
#define FRD_OS_LINUX_SYSFS_H

#include "lib/base/base.h"

/* The file's first line. */
bool frd_sysfs_line(const char *directory, const char *name, char *text, size_t size);

/* The file's number, or FRD_UNKNOWN. */
uint64_t frd_sysfs_number(const char *directory, const char *name);

/* The value on the first line of the form "KEY: VALUE". */
bool frd_sysfs_field(const char *path, const char *key, char *text, size_t size);

#endif
