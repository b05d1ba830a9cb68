/* A process's cgroups, its mounts and their limits. The one input stands for each of those files.
 */
#include <fcntl.h>
#include <string.h>

#include "input_file.h"
#include "lib/os/linux/cgroup.h"

static const char *input;

/* The input chooses the paths, so none of them may reach the machine's own files. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
FILE *fopen(const char *path, const char *mode)
{
    /* Between inputs, libFuzzer reads and writes its own files. */
    const int flags = mode[0] == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
    const int fd = open(input != NULL ? input : path, flags | O_CLOEXEC, 0600);
    return fd >= 0 ? fdopen(fd, mode) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = input_file(data, size);
    const uint64_t bytes = frd_cgroup_memory_limit_bytes("self");
    const uint64_t iops = frd_cgroup_iops_limit("self", "7:0");
    input = NULL;

    require(bytes == FRD_UNKNOWN || (bytes < UINT64_C(1) << 62 && memmem(data, size, "cgroup", 6)));
    require(iops == FRD_UNKNOWN || memmem(data, size, "7:0 ", 4) != NULL);
    return 0;
}
