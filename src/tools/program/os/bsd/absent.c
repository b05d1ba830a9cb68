/* Watching a program rests on Linux's /proc and perf events. */
#include <errno.h>

#include "lib/os/system.h"
#include "tools/program/os/launch.h"
#include "tools/program/os/sampler.h"

const char *frd_preload_library(struct frd_error *error)
{
    frd_error_set(error, FRD_IMPOSSIBLE,
                  "only Linux lets us watch a program; on " FRD_SYSTEM_NAME
                  ", trace its reads into a CSV file for 'foreread replay'");
    return NULL;
}

bool frd_launch(const struct frd_command *command, const struct frd_preloading *preloading,
                const struct frd_attendant *attendant, struct frd_ending *ending,
                struct frd_error *error)
{
    (void)command, (void)preloading, (void)attendant, (void)ending;
    return frd_preload_library(error) != NULL;
}

int frd_end_like(const struct frd_ending *ending, int own_status)
{
    (void)ending;
    return own_status;
}

struct frd_fault_sampler *frd_fault_sampler_open(void)
{
    errno = ENOTSUP;
    return NULL;
}

void frd_fault_sampler_drain(struct frd_fault_sampler *sampler, frd_sample_taker *take,
                             void *context)
{
    (void)sampler, (void)take, (void)context;
}

uint64_t frd_fault_sampler_close(struct frd_fault_sampler *sampler)
{
    (void)sampler;
    return 0;
}
