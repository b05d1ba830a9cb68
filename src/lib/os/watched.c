#include "lib/os/watched.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/os/clock.h"

enum {
    LOOK_INTERVAL_MS =
        50,          /* a signal may go to another thread, and so cannot be relied on to wake */
    LAST_LOOKS = 20, /* after the stop, a reader that is only slow still gets everything */
};

struct input {
    int fd;
    struct frd_watch watch;
};

/* True on an error too, which the read or write then reports. */
static bool becomes_ready(int fd, short event)
{
    const int count = poll(&(struct pollfd){.fd = fd, .events = event}, 1, LOOK_INTERVAL_MS);
    return count > 0 || (count < 0 && errno != EINTR);
}

/* Without waiting for a FIFO's other end. */
static int open_at_once(const char *path, int flags)
{
    const int fd = open(path, flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd >= 0)
        fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) & ~O_NONBLOCK);
    return fd;
}

static ssize_t read_input(void *cookie, char *buffer, size_t length)
{
    const struct input *const input = cookie;
    while (!frd_watch_stopped(&input->watch)) {
        if (!becomes_ready(input->fd, POLLIN))
            continue;
        const ssize_t count = read(input->fd, buffer, length);
        if (count >= 0 || (errno != EINTR && errno != EAGAIN))
            return count;
    }
    errno = EINTR;
    return -1;
}

static int close_input(void *cookie)
{
    struct input *const input = cookie;
    const int result = close(input->fd);
    free(input);
    return result;
}

static bool await_room(const struct frd_output *output)
{
    for (int looks = 0; looks < LAST_LOOKS; looks += frd_watch_stopped(&output->watch))
        if (becomes_ready(output->fd, POLLOUT))
            return true;
    return false;
}

/* It claims success, because C libraries disagree on how to report a failure. */
static ssize_t write_output(void *cookie, const char *data, size_t length)
{
    struct frd_output *const output = cookie;
    const size_t limit = output->may_stall ? PIPE_BUF : length; /* what poll promises room for */

    for (size_t done = 0; done < length && output->cause == 0;) {
        if (output->may_stall && !await_room(output)) {
            output->cause = EINTR;
            break;
        }
        const ssize_t count = write(output->fd, data + done, frd_min(length - done, limit));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || (errno != EINTR && errno != EAGAIN))
            output->cause = count == 0 ? EIO : errno;
    }
    return (ssize_t)length;
}

#ifdef __APPLE__
static int read_some(void *cookie, char *buffer, int length)
{
    return (int)read_input(cookie, buffer, (size_t)length);
}

static int write_some(void *cookie, const char *data, int length)
{
    return (int)write_output(cookie, data, (size_t)length);
}

#define STREAM_FROM(input) funopen(input, read_some, NULL, NULL, close_input)
#define STREAM_TO(output) funopen(output, NULL, write_some, NULL, NULL)
#else
#define STREAM_FROM(input)                                                                         \
    fopencookie(input, "r", (cookie_io_functions_t){.read = read_input, .close = close_input})
#define STREAM_TO(output) fopencookie(output, "w", (cookie_io_functions_t){.write = write_output})
#endif

FILE *frd_watched_open(const char *path, const struct frd_watch *watch)
{
    const int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open_at_once(path, O_RDONLY);
    if (fd < 0)
        return NULL;

    struct input *const input = malloc(sizeof *input);
    FILE *const stream = input != NULL ? STREAM_FROM(input) : NULL;
    if (stream == NULL) {
        free(input);
        close(fd);
        errno = ENOMEM;
        return NULL;
    }
    *input = (struct input){fd, *watch};
    return stream;
}

/* Standard output or error, if it writes to this file; otherwise -1. */
static int standard_writer(const struct stat *file)
{
    struct stat status;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &status) == 0 && status.st_dev == file->st_dev &&
            status.st_ino == file->st_ino && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
            return fd;
    return -1;
}

static int write_flags(const struct frd_output *output)
{
    return O_WRONLY | (output->mode == FRD_OUTPUT_APPEND ? O_APPEND : 0);
}

static int open_existing(struct frd_output *output, const struct stat *file)
{
    const int writer = standard_writer(file);

    output->may_stall = !S_ISREG(file->st_mode);
    if (writer >= 0) {
        /* A duplicate shares the position. Whoever opened the file has emptied it, or chosen not
         * to. */
        output->mode = FRD_OUTPUT_APPEND;
        output->fd = fcntl(writer, F_DUPFD_CLOEXEC, 0);
        return output->fd >= 0 ? 0 : errno;
    }
    while ((output->fd = open_at_once(output->path, write_flags(output))) < 0) {
        if (errno != ENXIO || !S_ISFIFO(file->st_mode))
            return errno;
        if (frd_watch_stopped(&output->watch))
            return EINTR;
        frd_sleep_ns(LOOK_INTERVAL_MS * FRD_MILLISECOND_NS);
    }
    return 0;
}

static int check_new(const char *path)
{
    char copy[FRD_PATH_BYTES];
    snprintf(copy, sizeof copy, "%s", path);
    if (path[0] == '\0' || path[strlen(path) - 1] == '/')
        return ENOENT;
    return faccessat(AT_FDCWD, dirname(copy), W_OK | X_OK, AT_EACCESS) == 0 ? 0 : errno;
}

int frd_output_open(struct frd_output *output, const char *path, enum frd_output_mode mode,
                    const struct frd_watch *watch)
{
    *output = (struct frd_output){.path = path, .mode = mode, .watch = *watch, .fd = -1};

    struct stat file;
    const int cause = stat(path, &file) == 0 ? open_existing(output, &file)
                      : errno == ENOENT      ? check_new(path)
                                             : errno;
    if (cause != 0)
        return cause;
    output->stream = STREAM_TO(output);
    if (output->stream == NULL && output->fd >= 0)
        close(output->fd);
    return output->stream != NULL ? 0 : ENOMEM;
}

int frd_output_begin(struct frd_output *output)
{
    if (output->fd < 0)
        output->fd = open(output->path, write_flags(output) | O_CREAT | O_CLOEXEC, 0666);
    if (output->fd < 0 ||
        (output->mode == FRD_OUTPUT_REPLACE && !output->may_stall && ftruncate(output->fd, 0) != 0))
        output->cause = errno;
    return output->cause;
}

int frd_output_close(struct frd_output *output)
{
    if (output->stream == NULL)
        return 0;
    fclose(output->stream);
    output->stream = NULL;
    if (output->fd >= 0 && close(output->fd) != 0 && output->cause == 0)
        output->cause = errno;
    return output->cause;
}
