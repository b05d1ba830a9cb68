#include "tools/common/os/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    if (child->input != NULL)
        posix_spawn_file_actions_adddup2(&actions, fileno(child->input), STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(
        &actions, child->product != NULL ? fileno(child->product) : output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);

    const int cause = posix_spawn(pid, child->path, &actions, NULL,
                                  as_spawn_takes(child->arguments), as_spawn_takes(environment));
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* The start of what comes through a pipe. */
struct capture {
    int fd;
    char *text;
    size_t room;
};

/* Takes a bounded amount, so that a child that never stops printing still meets its deadline. */
static void drain(struct capture *capture)
{
    char chunk[4096];
    ssize_t count;
    for (int i = 0; i < 16 && (count = read(capture->fd, chunk, sizeof chunk)) > 0; i++) {
        const size_t kept = frd_min((size_t)count, capture->room);
        memcpy(capture->text, chunk, kept);
        capture->text += kept;
        capture->room -= kept;
    }
}

static bool succeeds(const struct frd_child *child, pid_t pid, struct capture *capture,
                     const struct frd_watch *watch, struct frd_error *error)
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
        drain(capture);
        frd_sleep_ns(POLL_INTERVAL_NS);
    }
    if (ended < 0)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "cannot tell how %s ended: %s; try it by hand",
                        child->arguments[0], strerror(errno));
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static bool cannot_start(const struct frd_child *child, int cause, struct frd_error *error)
{
    return FRD_FAIL(error, FRD_IMPOSSIBLE, "cannot start %s: %s", child->path, strerror(cause));
}

bool frd_child_run(const struct frd_child *child, const struct frd_watch *watch, char *output,
                   size_t size, struct frd_error *error)
{
    memset(output, 0, size);
    int ends[2];
    if (pipe(ends) != 0)
        return cannot_start(child, errno, error);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);

    struct capture capture = {ends[0], output, size - 1};
    pid_t pid = 0;
    const int cause = start(child, ends[1], &pid);
    const bool ok = cause == 0 ? succeeds(child, pid, &capture, watch, error)
                               : cannot_start(child, cause, error);
    drain(&capture);
    close(ends[0]);
    close(ends[1]);
    return ok;
}
