/* macOS has no limit that covers the page cache, and we do not read FreeBSD's rctl rules. */
#include "lib/os/port.h"

uint64_t frd_port_memory_limit_bytes(void)
{
    return FRD_UNKNOWN;
}

uint64_t frd_port_held_bytes(void)
{
    return 0;
}
