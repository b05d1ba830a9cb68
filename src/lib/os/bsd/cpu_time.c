/* FreeBSD and macOS do not say how long a thread waited for a CPU, so runs there cannot tell. */
#include "lib/os/process.h"

uint64_t frd_thread_cpu_wait_ns(void)
{
    return FRD_UNKNOWN;
}

uint64_t frd_cpus_busy_ns(const struct frd_cpu_list *list)
{
    (void)list;
    return FRD_UNKNOWN;
}
