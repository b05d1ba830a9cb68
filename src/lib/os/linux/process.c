#include "lib/os/process.h"

#include <sched.h>
#include <stdlib.h>

#include "lib/os/linux/cgroup.h"
#include "lib/os/linux/sysfs.h"
#include "lib/os/port.h"

uint64_t frd_port_device_bytes(void)
{
    char text[32];
    if (!frd_sysfs_field("/proc/self/io", "read_bytes", text, sizeof text))
        return FRD_UNKNOWN;
    return strtoull(text, NULL, 10);
}

uint64_t frd_port_memory_limit_bytes(void)
{
    return frd_cgroup_memory_limit_bytes("/proc/self");
}

uint64_t frd_port_held_bytes(void)
{
    char text[32];
    if (!frd_sysfs_field("/proc/self/status", "RssAnon", text, sizeof text))
        return 0;
    return strtoull(text, NULL, 10) * FRD_KIB;
}

void frd_thread_cpus(struct frd_cpu_list *list)
{
    cpu_set_t set;
    list->count = 0;
    if (sched_getaffinity(0, sizeof set, &set) != 0)
        return;
    for (size_t cpu = 0; cpu < FRD_CPU_LIMIT; cpu++)
        if (CPU_ISSET(cpu, &set))
            list->cpus[list->count++] = (uint16_t)cpu;
}

int frd_thread_confine(const struct frd_cpu_list *list)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (uint32_t i = 0; i < list->count; i++)
        CPU_SET(list->cpus[i], &set);
    return sched_setaffinity(0, sizeof set, &set) == 0 ? 0 : errno;
}
