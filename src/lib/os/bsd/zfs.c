#include <stdio.h>

#include "lib/os/bsd/sysctl.h"
#include "lib/os/port.h"

void frd_port_zfs_version(char *text, size_t size)
{
    if (!frd_sysctl_text("vfs.zfs.version.module", text, size))
        frd_sysctl_text("zfs.kext_version", text, size); /* macOS's name for it */
}

uint64_t frd_port_arc_counter(const char *name)
{
    char path[96];
    uint64_t value;
    size_t size = sizeof value;

    snprintf(path, sizeof path, "kstat.zfs.misc.arcstats.%s", name);
    const bool found = sysctlbyname(path, &value, &size, NULL, 0) == 0 && size == sizeof value;
    return found ? value : FRD_UNKNOWN;
}
