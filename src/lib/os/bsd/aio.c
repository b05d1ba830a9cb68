#include "lib/os/bsd/sysctl.h"
#include "lib/os/host.h"
#include "lib/os/system.h"

uint64_t frd_host_posix_aio_limit(void)
{
    int limit = 0;
    size_t size = sizeof limit;
    const bool found = sysctlbyname(FRD_POSIX_AIO_LIMIT_NAME, &limit, &size, NULL, 0) == 0;
    return found && limit > 0 ? (uint64_t)limit : FRD_UNKNOWN;
}
