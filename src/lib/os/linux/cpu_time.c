/* Who had the CPUs, from the scheduler's own accounts in /proc. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/os/linux/sysfs.h"
#include "lib/os/process.h"

uint64_t frd_thread_cpu_wait_ns(void)
{
    /* "RUNNING_NS WAITING_NS SLICES", or "0 0 0" from a kernel that does not keep them. */
    char text[96];
    if (!frd_sysfs_line("/proc/thread-self", "schedstat", text, sizeof text) ||
        strcmp(text, "0 0 0") == 0)
        return FRD_UNKNOWN;
    const char *const second = strchr(text, ' ');
    return second != NULL ? strtoull(second, NULL, 10) : FRD_UNKNOWN;
}

uint64_t frd_cpus_busy_ns(const struct frd_cpu_list *list)
{
    bool is_listed[FRD_CPU_LIMIT] = {false};
    for (uint32_t i = 0; i < list->count; i++)
        is_listed[list->cpus[i]] = true;

    FILE *const in = fopen("/proc/stat", "re");
    if (in == NULL)
        return FRD_UNKNOWN;

    /* "cpuN USER NICE SYSTEM ...". Interrupts come later, and are left out: our own reads cause
     * them. */
    uint64_t ticks = 0;
    char line[256];
    while (fgets(line, sizeof line, in) != NULL && strncmp(line, "cpu", 3) == 0) {
        char *at = line + 3;
        const uint64_t cpu = *at == ' ' ? FRD_CPU_LIMIT : strtoull(at, &at, 10);
        for (int field = 0; field < 3 && cpu < FRD_CPU_LIMIT && is_listed[cpu]; field++)
            ticks += strtoull(at, &at, 10);
    }
    fclose(in);
    return ticks * (FRD_SECOND_NS / (uint64_t)sysconf(_SC_CLK_TCK));
}
