#include "os/host.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "os/sysfs.h"

/* Only x86 guests are told. Elsewhere, a machine without the sign may still be virtual. */
static enum frd_answer runs_under_hypervisor(void)
{
    char text[8192];
    if (frd_sysfs_field("/proc/cpuinfo", "flags", text, sizeof text))
        return strstr(text, " hypervisor") != NULL ? FRD_ANSWER_YES : FRD_ANSWER_NO;
    if (frd_sysfs_line("/sys/hypervisor", "type", text, sizeof text))
        return FRD_ANSWER_YES;
    return FRD_ANSWER_UNKNOWN;
}

void frd_host_describe(struct frd_host *host)
{
    const long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    const long pages = sysconf(_SC_PHYS_PAGES);
    *host = (struct frd_host){
        .cpus = cpus > 0 ? (uint64_t)cpus : FRD_UNKNOWN,
        .memory_bytes = pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : FRD_UNKNOWN,
        .is_virtual = runs_under_hypervisor(),
    };

    struct utsname system;
    if (uname(&system) == 0) {
        snprintf(host->name, sizeof host->name, "%s", system.nodename);
        snprintf(host->kernel, sizeof host->kernel, "%s", system.release);
        snprintf(host->architecture, sizeof host->architecture, "%s", system.machine);
    }
    frd_sysfs_field("/proc/cpuinfo", "model name", host->cpu, sizeof host->cpu);
}

uint64_t frd_host_aio_limit(void)
{
    return frd_sysfs_number("/proc/sys/fs", "aio-max-nr");
}
