/* The kernel's named values. A missing one is no error: the fact is just unknown. */
#ifndef FRD_OS_BSD_SYSCTL_H
#define FRD_OS_BSD_SYSCTL_H

#include <sys/types.h>

#include <sys/sysctl.h>

#include "lib/base/base.h"

/* Leaves "" on failure. */
static inline bool frd_sysctl_text(const char *name, char *text, size_t size)
{
    size_t length = size - 1;
    const bool found = sysctlbyname(name, text, &length, NULL, 0) == 0;
    text[found ? length : 0] = '\0';
    return found;
}

#endif
