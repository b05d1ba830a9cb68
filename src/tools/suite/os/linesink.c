#include "tools/suite/os/linesink.h"

#include <sys/types.h>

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
