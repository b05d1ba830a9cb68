#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/os/linux/sysfs.h"
#include "lib/os/port.h"

void frd_port_zfs_version(char *text, size_t size)
{
    frd_sysfs_line("/sys/module/zfs", "version", text, size);
}

/* Each line is "NAME TYPE VALUE". */
uint64_t frd_port_arc_counter(const char *name)
{
    FILE *const in = fopen("/proc/spl/kstat/zfs/arcstats", "re");
    const size_t length = strlen(name);
    uint64_t value = FRD_UNKNOWN;
    char line[128];

    while (in != NULL && value == FRD_UNKNOWN && fgets(line, sizeof line, in) != NULL)
        if (strncmp(line, name, length) == 0 && line[length] == ' ')
            value = strtoull(strrchr(line, ' '), NULL, 10);
    if (in != NULL)
        fclose(in);
    return value;
}
