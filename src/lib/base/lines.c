#include "lib/base/lines.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 65536
};

void frd_lines_refuse(const struct frd_lines *lines, struct frd_error *error, const char *format,
                      ...)
{
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    frd_error_set(error, FRD_INVALID, "%s:%" PRIu64 ": %s", lines->path, lines->number, cause);
}

size_t frd_byte_order_mark_bytes(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/* Reads more of the file, behind what is left. Returns false at its end, or with an error. */
static bool refill(struct frd_lines *lines, struct frd_error *error)
{
    const size_t kept_bytes = lines->end - lines->start;

    if (lines->start > 0)
        memmove(lines->buffer, lines->buffer + lines->start, kept_bytes);
    lines->start = 0;
    lines->end = kept_bytes;
    if (kept_bytes + CHUNK_BYTES > lines->capacity_bytes) {
        const size_t capacity_bytes = 2 * kept_bytes + CHUNK_BYTES;
        char *const buffer = realloc(lines->buffer, capacity_bytes + 1);
        if (buffer == NULL)
            return FRD_FAIL(error, FRD_IMPOSSIBLE, "%s: out of memory for a line", lines->path);
        lines->buffer = buffer;
        lines->capacity_bytes = capacity_bytes;
    }

    lines->end += fread(lines->buffer + kept_bytes, 1, CHUNK_BYTES, lines->in);
    lines->buffer[lines->end] = '\0';
    if (ferror(lines->in) && errno == EINTR)
        return FRD_FAIL(error, FRD_INTERRUPTED, "interrupted while reading %s", lines->path);
    if (ferror(lines->in))
        return FRD_FAIL(error, FRD_INVALID, "%s: cannot read it: %s", lines->path, strerror(errno));
    return lines->end > kept_bytes;
}

static bool has_more(struct frd_lines *lines, size_t beyond_bytes, struct frd_error *error)
{
    return lines->start + beyond_bytes < lines->end || refill(lines, error);
}

/*
 * This is not getline, which has no limit and stops only at LF: it would fill memory from /dev/zero
 * or a data file, and take a file with CR endings for one line.
 */
static bool read_line(struct frd_lines *lines, size_t *length, struct frd_error *error)
{
    const size_t limit_bytes = lines->limit_bytes > 0 ? lines->limit_bytes : FRD_LINE_LIMIT_BYTES;

    if (lines->follows_cr && has_more(lines, 0, error) && lines->buffer[lines->start] == '\n')
        lines->start++;
    lines->follows_cr = false;
    if (!has_more(lines, 0, error))
        return false;

    lines->number++;
    *length = 0;
    do
        *length += strcspn(lines->buffer + lines->start + *length, "\r\n");
    while (lines->start + *length == lines->end && *length <= limit_bytes && refill(lines, error));

    lines->text = lines->buffer + lines->start;
    lines->has_ending = lines->start + *length < lines->end;
    lines->follows_cr = lines->text[*length] == '\r';
    lines->start += *length + lines->has_ending;
    if (*length > limit_bytes)
        frd_lines_refuse(lines, error, "the line is too long; the limit is %zu bytes", limit_bytes);
    else if (lines->most_lines > 0 && lines->number > lines->most_lines)
        frd_lines_refuse(lines, error, "the file is too long; the limit is %" PRIu64 " lines",
                         lines->most_lines);
    else if (lines->has_ending && lines->text[*length] == '\0')
        frd_lines_refuse(lines, error, "this is UTF-16, compressed or not text; save it as UTF-8");
    return error->status == FRD_OK;
}

char *frd_lines_next(struct frd_lines *lines, struct frd_error *error)
{
    for (size_t length; read_line(lines, &length, error);) {
        while (length > 0 && isspace((unsigned char)lines->text[length - 1]))
            length--;
        if (length == 0)
            continue;
        lines->text[length] = '\0';

        /* Any line may start with a mark, because files get joined. */
        char *line = lines->text + frd_byte_order_mark_bytes(lines->text);
        line += strspn(line, " \t\f\v");
        if (*line != '\0')
            return line;
    }
    return NULL;
}

void frd_lines_free(struct frd_lines *lines)
{
    free(lines->buffer);
    lines->buffer = lines->text = NULL;
    lines->start = lines->end = lines->capacity_bytes = 0;
}
