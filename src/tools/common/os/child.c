#include "tools/common/os/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/units.h"
#include "lib/os/clock.h"

#define POLL_INTERVAL_NS (2 * FRD_MILLISECOND_NS)

bool frd_child_find(const char *name, char path[FRD_PATH_BYTES])
{
    for (const char *entry = getenv("PATH"); entry != NULL && *entry != '\0';) {
        const int length = (int)strcspn(entry, ":");
        if (entry[0] == '/' &&
            snprintf(path, FRD_PATH_BYTES, "%.*s/%s", length, entry, name) < FRD_PATH_BYTES &&
            access(path, X_OK) == 0)
            return true;
        entry += length + (entry[length] == ':');
    }
    return false;
}

/* posix_spawn changes none of its strings, though its prototype says that it may. */
static char *const *as_spawn_takes(const char *const *strings)
{
    const union {
        const char *const *given;
        char *const *taken;
    } both = {strings};
    return both.taken;
}

/* Returns 0 or an errno. */
static int start(const struct frd_child *child, int output_fd, pid_t *pid)
{
    const char *const environment[] = {child->variable, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);

    const int cause = posix_spawn(pid, child->path, &actions, NULL,
                                  as_spawn_takes(child->arguments), as_spawn_takes(environment));
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static bool succeeds(const struct frd_child *child, pid_t pid, const struct frd_watch *watch,
                     struct frd_error *error)
{
    const uint64_t deadline_ns = frd_monotonic_ns() + child->patience_ns;
    int status;
    pid_t ended;

    while ((ended = waitpid(pid, &status, WNOHANG)) == 0) {
        if (!frd_watch_step(watch, child->arguments[0], NAN, error) ||
            frd_monotonic_ns() > deadline_ns) {
            kill(pid, SIGKILL);
            waitpid(pid, NULL, 0);
            return FRD_FAIL(error, FRD_IMPOSSIBLE, "%s did not finish within %s; try it by hand",
                            child->arguments[0], frd_show_ns(child->patience_ns).text);
        }
        frd_sleep_ns(POLL_INTERVAL_NS);
    }
    if (ended < 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "cannot tell how %s ended: %s; try it by hand",
                        child->arguments[0], strerror(errno));
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

bool frd_child_run(const struct frd_child *child, const struct frd_watch *watch, char *output,
                   size_t size, struct frd_error *error)
{
    /* Unlike a pipe, a file in memory never makes either side wait. */
    const int fd = memfd_create("output", MFD_CLOEXEC);
    pid_t pid = 0;
    const int cause = fd < 0 ? errno : start(child, fd, &pid);
    const bool ok = cause == 0 ? succeeds(child, pid, watch, error)
                               : FRD_FAIL(error, FRD_IMPOSSIBLE, "cannot start %s: %s", child->path,
                                          strerror(cause));

    const ssize_t count = fd < 0 ? 0 : pread(fd, output, size - 1, 0);
    output[count > 0 ? count : 0] = '\0';
    if (fd >= 0)
        close(fd);
    return ok;
}
