#include "os/memfile.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool frd_memory_file_open(struct frd_memory_file *file, uint64_t size_bytes,
                          struct frd_error *error)
{
    const int fd = memfd_create("foreread", MFD_CLOEXEC);
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", fd);
    if (fd >= 0 && ftruncate(fd, (off_t)size_bytes) == 0 && access(file->path, R_OK) == 0)
        file->out = fdopen(fd, "w");
    if (file->out != NULL)
        return true;

    frd_error_set(error, FRD_IMPOSSIBLE,
                  "cannot make a file in memory: %s; check ulimit -f, and that /proc is mounted",
                  strerror(errno));
    if (fd >= 0)
        close(fd);
    return false;
}

void frd_memory_file_close(struct frd_memory_file *file)
{
    if (file->out != NULL)
        fclose(file->out);
    file->out = NULL;
}

static ssize_t split_lines(void *cookie, const char *bytes, size_t count)
{
    struct frd_line_sink *const sink = cookie;

    for (size_t i = 0; i < count; i++) {
        if (bytes[i] != '\n') {
            if (sink->used < sizeof sink->text)
                sink->text[sink->used++] = bytes[i];
            continue;
        }
        if (sink->used < sizeof sink->text) {
            sink->text[sink->used] = '\0';
            sink->take(sink->context, sink->text);
        }
        sink->used = 0;
    }
    return (ssize_t)count;
}

FILE *frd_line_sink_open(struct frd_line_sink *sink)
{
    return fopencookie(sink, "w", (cookie_io_functions_t){.write = split_lines});
}
