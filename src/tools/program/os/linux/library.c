#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "preload/channel.h"
#include "tools/program/os/launch.h"

const char *frd_preload_library(struct frd_error *error)
{
    /* From our own directory: in a checkout, and once installed. */
    static const char *const places[] = {"", "/../lib/foreread"};
    static char path[FRD_PATH_BYTES + 64];
    char program[FRD_PATH_BYTES] = "";

    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
        frd_error_set(error, FRD_IMPOSSIBLE, "watching a program needs /proc; mount it");
        return NULL;
    }
    const char *const directory = dirname(program);
    for (size_t i = 0; i < FRD_COUNT_OF(places); i++) {
        snprintf(path, sizeof path, "%s%s/" FRD_PRELOAD_NAME, directory, places[i]);
        if (access(path, R_OK) != 0)
            continue;
        /* The loader would split the name at a space or a colon, and expand a dollar. */
        if (strpbrk(path, " :$") != NULL)
            snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(),
                     open(path, O_RDONLY | O_CLOEXEC));
        return path;
    }
    frd_error_set(error, FRD_IMPOSSIBLE,
                  FRD_PRELOAD_NAME " is in neither %s nor its ../lib/foreread; 'make' builds it "
                                   "beside foreread, so copy the two together",
                  directory);
    return NULL;
}
