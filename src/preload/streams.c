#include "preload/streams.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "preload/descriptors.h"
#include "preload/observe.h"

enum {
    TABLE_ENTRIES = 21, /* of glibc's struct _IO_jump_t, which is part of its ABI */
};

static ssize_t (*next_read)(FILE *stream, void *buffer, ssize_t size);
static int (*next_close)(FILE *stream);

static ssize_t stream_read(FILE *stream, void *buffer, ssize_t size)
{
    const struct frd_reading reading =
        frd_observe_read_start(fileno_unlocked(stream), FRD_AT_POSITION);
    return frd_observe_read_end(&reading, next_read(stream, buffer, size));
}

static int stream_close(FILE *stream)
{
    const unsigned fd = (unsigned)fileno_unlocked(stream);
    frd_descriptors_forget(fd, fd);
    return next_close(stream);
}

/* The table is read-only. Writing through /proc leaves it so, which mprotect could not promise. */
static bool replace(int memory_fd, const uintptr_t *table, uintptr_t old, uintptr_t new)
{
    for (size_t i = 0; table != NULL && i < TABLE_ENTRIES; i++)
        if (table[i] == old)
            return pwrite(memory_fd, &new, sizeof new, (off_t)(uintptr_t)&table[i]) == sizeof new;
    return false;
}

/* glibc exports both its streams' tables of functions and the functions, so nothing is guessed. */
void frd_streams_watch(void)
{
    static const char *const tables[] = {"_IO_file_jumps", "_IO_wfile_jumps"};
    *(void **)&next_read = dlsym(RTLD_NEXT, "_IO_file_read");
    *(void **)&next_close = dlsym(RTLD_NEXT, "_IO_file_close");
    const int fd =
        next_read != NULL && next_close != NULL ? open("/proc/self/mem", O_WRONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;

    for (size_t i = 0; i < FRD_COUNT_OF(tables); i++) {
        const uintptr_t *const table = dlsym(RTLD_NEXT, tables[i]);
        if (replace(fd, table, (uintptr_t)next_close, (uintptr_t)stream_close))
            replace(fd, table, (uintptr_t)next_read, (uintptr_t)stream_read);
    }
    close(fd);
}
