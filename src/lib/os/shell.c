#include "lib/os/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/os/clock.h"

#define POLL_INTERVAL_NS FRD_MILLISECOND_NS
#define TIME_TO_END_NS FRD_SECOND_NS

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

static bool has_terminal(void)
{
    const int fd = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

/* Returns 0 or an errno. */
static int start(const char *command, bool has_own_group, pid_t *pid)
{
    char shell[] = "sh", option[] = "-c", text[FRD_PATH_BYTES];
    snprintf(text, sizeof text, "%s", command);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

    /* The library's caller may ignore these, and a child would inherit that. */
    sigset_t usual;
    sigemptyset(&usual);
    sigaddset(&usual, SIGPIPE);
    sigaddset(&usual, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &usual);
    posix_spawnattr_setflags(&attributes, has_own_group
                                              ? POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP
                                              : POSIX_SPAWN_SETSIGDEF);

    const int cause = posix_spawn(pid, "/bin/sh", &actions, &attributes,
                                  (char *const[]){shell, option, text, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* Once the watch says stop, the shell is asked to end, and then made to. Returns 0 or an errno. */
static int await_end(pid_t pid, bool has_own_group, const struct frd_watch *watch, int *status)
{
    const pid_t whom = has_own_group ? -pid : pid;
    uint64_t asked_ns = FRD_UNKNOWN;
    pid_t ended;

    while ((ended = waitpid(pid, status, WNOHANG)) == 0) {
        if (asked_ns == FRD_UNKNOWN && frd_watch_stopped(watch)) {
            asked_ns = frd_monotonic_ns();
            kill(whom, SIGTERM);
        } else if (asked_ns != FRD_UNKNOWN && frd_monotonic_ns() - asked_ns > TIME_TO_END_NS) {
            kill(whom, SIGKILL);
        }
        frd_sleep_ns(POLL_INTERVAL_NS);
    }
    return ended < 0 ? errno : 0;
}

bool frd_shell_run(const char *name, const char *command, const struct frd_watch *watch,
                   struct frd_error *error)
{
    /*
     * A signal for a process group reaches the shell's children too. But only in our own group can
     * they ask for a password at the terminal, whose Ctrl-C then reaches them directly.
     */
    const bool has_own_group = !has_terminal();
    pid_t pid;
    int status = 0;
    int cause = start(command, has_own_group, &pid);
    if (cause == 0)
        cause = await_end(pid, has_own_group, watch, &status);

    if (frd_watch_stopped(watch))
        return FRD_FAIL(error, FRD_INTERRUPTED, "%s: interrupted", name);
    if (cause != 0)
        return FRD_FAIL(error, FRD_FAILED, "%s: cannot run the shell: %s", name, strerror(cause));
    if (WIFSIGNALED(status))
        return FRD_FAIL(error, FRD_FAILED, "%s: '%.200s' was ended by signal %d", name, command,
                        WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           FRD_FAIL(error, FRD_FAILED, "%s: '%.200s' failed with status %d", name, command,
                    WEXITSTATUS(status));
}
