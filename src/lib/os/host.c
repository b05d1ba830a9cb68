#include "lib/os/host.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "lib/os/port.h"
#include "lib/os/system.h"

void frd_host_describe(struct frd_host *host)
{
    const long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    const long pages = sysconf(_SC_PHYS_PAGES);
    *host = (struct frd_host){
        .cpus = cpus > 0 ? (uint64_t)cpus : FRD_UNKNOWN,
        .memory_bytes = pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : FRD_UNKNOWN,
    };

    struct utsname system;
    if (uname(&system) == 0) {
        snprintf(host->name, sizeof host->name, "%s", system.nodename);
        if (FRD_ON_LINUX)
            snprintf(host->kernel, sizeof host->kernel, "%s", system.release);
        else
            snprintf(host->kernel, sizeof host->kernel, "%.20s %.128s", system.sysname,
                     system.release);
        snprintf(host->architecture, sizeof host->architecture, "%s", system.machine);
    }
    frd_port_describe_cpu(host);
}
