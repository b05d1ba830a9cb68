#include "lib/os/companion.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "lib/os/clock.h"
#include "lib/os/process.h"
#include "lib/os/system.h"

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

/* The child's only descriptors. Its socket reaches end of file when the parent closes or dies. */
enum {
    SOCKET_FD,
    FILE_FD,
    FIRST_UNUSED_FD,
};

/* Another child of the caller's may hold the socket open, so we also look who our parent is. */
#define LONGEST_SLEEP_NS FRD_SECOND_NS

/* In memory that both processes share. */
struct frd_companion {
    struct frd_companion_task task;
    pid_t parent;
    pid_t child;
    int socket;
    _Atomic uint64_t begin_ns;
    _Atomic uint64_t end_ns;
    atomic_bool has_finished;
    struct frd_companion_usage usage;
    max_align_t state[];
};

static void send_byte(int socket)
{
    send(socket, "", 1, MSG_NOSIGNAL);
}

static bool receive_byte(int socket)
{
    char byte;
    ssize_t count;
    do
        count = read(socket, &byte, 1);
    while (count < 0 && errno == EINTR);
    return count == 1;
}

/* ---- The child ---- */

/* Returns true if the parent has sent something, or has gone. */
static bool listen_for(pid_t parent, uint64_t duration_ns)
{
    const uint64_t sleep_ns = frd_min(duration_ns, LONGEST_SLEEP_NS);
    const struct timespec timeout = {.tv_sec = (time_t)(sleep_ns / FRD_SECOND_NS),
                                     .tv_nsec = (long)(sleep_ns % FRD_SECOND_NS)};
    fd_set sockets;
    FD_ZERO(&sockets);
    FD_SET(SOCKET_FD, &sockets);
    return pselect(SOCKET_FD + 1, &sockets, NULL, NULL, &timeout, NULL) > 0 || getppid() != parent;
}

bool frd_companion_sleep_until(const struct frd_companion_side *side, uint64_t time_ns)
{
    for (uint64_t now_ns = frd_monotonic_ns();;) {
        if (listen_for(side->parent, time_ns - frd_min(now_ns, time_ns)))
            return false;
        now_ns = frd_monotonic_ns();
        if (now_ns >= time_ns)
            return now_ns < *side->end_ns;
    }
}

/* A pipe or socket of the caller's must close when the caller closes it. */
static bool keep_only(int socket, int fd)
{
    const int moved = fcntl(fd, F_DUPFD, FIRST_UNUSED_FD);
    if (moved < 0 || dup2(socket, SOCKET_FD) < 0 || dup2(moved, FILE_FD) < 0)
        return false;
#if defined(__linux__) && defined(SYS_close_range)
    if (syscall(SYS_close_range, FIRST_UNUSED_FD, ~0U, 0) == 0)
        return true;
#endif
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const int count = (int)frd_min((uint64_t)limit.rlim_cur, 1 << 20);
    for (int other = FIRST_UNUSED_FD; other < count; other++)
        close(other);
    return true;
}

/* Signals stay blocked, as the parent decides what they mean. But Ctrl-Z must pause both. */
static void allow_pausing(void)
{
    sigset_t pause;
    sigemptyset(&pause);
    sigaddset(&pause, SIGTSTP);
    signal(SIGTSTP, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &pause, NULL);
}

static struct frd_companion_usage own_usage(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (struct frd_companion_usage){
        .cpu_ns = (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * FRD_SECOND_NS +
                  (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * FRD_MICROSECOND_NS,
        .device_bytes = FRD_ON_LINUX ? (uint64_t)usage.ru_inblock * 512 : FRD_UNKNOWN,
    };
}

static void run_child(struct frd_companion *companion, int socket)
{
    const struct frd_companion_task *const task = &companion->task;
    void *const buffer =
        mmap(NULL, task->buffer_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED || !keep_only(socket, task->fd))
        return;
    memset(buffer, 0, task->buffer_bytes);
    allow_pausing();
#ifdef __linux__
    prctl(PR_SET_TIMERSLACK, 1UL); /* or each sleep would end up to 50 us late */
#endif

    send_byte(SOCKET_FD);
    while (!listen_for(companion->parent, LONGEST_SLEEP_NS))
        continue;
    if (getppid() != companion->parent || !receive_byte(SOCKET_FD))
        return;

    const struct frd_companion_side side = {
        {task->name, FILE_FD}, buffer, companion->begin_ns, &companion->end_ns, companion->parent};
    task->work(&side, companion->state);
    companion->usage = own_usage();
    companion->has_finished = true;

    /* Even work that failed ends only when told, so that nobody reaps it during the measurement. */
    while (!listen_for(companion->parent, LONGEST_SLEEP_NS))
        continue;
}

/* ---- The parent ---- */

/* Returns 0 or an errno. */
static int start_child(struct frd_companion *companion)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0)
        return errno;
    companion->socket = sockets[0];
    fcntl(sockets[0], F_SETFD, FD_CLOEXEC);
    fcntl(sockets[1], F_SETFD, FD_CLOEXEC);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t child = fork();
    if (child == 0) {
        close(sockets[0]);
        run_child(companion, sockets[1]);
        kill(getpid(), SIGKILL); /* none of the caller's code may run in this copy of it */
    }
    const int cause = child < 0 ? errno : 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    close(sockets[1]);
    companion->child = child;
    return cause != 0 || receive_byte(sockets[0]) ? cause : ECHILD;
}

struct frd_companion *frd_companion_open(const struct frd_companion_task *task,
                                         struct frd_error *error)
{
    struct frd_companion *const companion =
        mmap(NULL, sizeof *companion + task->state_bytes, PROT_READ | PROT_WRITE,
             MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int cause = errno;

    if (companion != MAP_FAILED) {
        *companion = (struct frd_companion){*task, getpid(), .socket = -1, .end_ns = UINT64_MAX};
        memcpy(companion->state, task->state, task->state_bytes);
        cause = start_child(companion);
        if (cause == 0)
            return companion;
        frd_companion_close(companion, &(struct frd_companion_usage){0});
    }
    frd_error_set(error, FRD_IMPOSSIBLE,
                  "%s: cannot start its process: %s; raise 'ulimit -u', 'ulimit -n' or 'ulimit -v'",
                  task->name, cause == ECHILD ? "it ended at once" : strerror(cause));
    return NULL;
}

void frd_companion_begin(struct frd_companion *companion, uint64_t begin_ns)
{
    companion->begin_ns = begin_ns;
    send_byte(companion->socket);
}

void frd_companion_end(struct frd_companion *companion, uint64_t end_ns)
{
    companion->end_ns = end_ns;
}

/* If the caller ignores SIGCHLD or reaps it first, the wait fails once the child has gone. */
static void reap(pid_t child)
{
    for (int status;;) {
        const pid_t found = waitpid(child, &status, WUNTRACED);
        if (found == child && WIFSTOPPED(status))
            kill(child, SIGCONT);
        else if (found == child || errno != EINTR)
            return;
    }
}

bool frd_companion_close(struct frd_companion *companion, struct frd_companion_usage *usage)
{
    if (companion->socket >= 0) {
        shutdown(companion->socket, SHUT_RDWR);
        close(companion->socket);
    }
    if (companion->child > 0)
        reap(companion->child);

    const bool has_finished = companion->has_finished;
    if (has_finished) {
        memcpy(companion->task.state, companion->state, companion->task.state_bytes);
        *usage = companion->usage;
    }
    munmap(companion, sizeof *companion + companion->task.state_bytes);
    return has_finished;
}
