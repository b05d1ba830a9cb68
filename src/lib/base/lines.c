#include "lib/base/lines.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY_BYTES = 256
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

/* The buffer always has one byte beyond its capacity, for the NUL. */
static bool grow(struct frd_lines *lines, struct frd_error *error)
{
    const size_t limit_bytes = lines->limit_bytes > 0 ? lines->limit_bytes : FRD_LINE_LIMIT_BYTES;
    if (lines->capacity_bytes == limit_bytes) {
        frd_lines_refuse(lines, error, "the line is too long; the limit is %zu bytes", limit_bytes);
        return false;
    }

    const size_t capacity_bytes = (size_t)frd_min(
        frd_max(2 * (uint64_t)lines->capacity_bytes, FIRST_CAPACITY_BYTES), limit_bytes);
    char *const text = realloc(lines->text, capacity_bytes + 1);
    if (text == NULL)
        return FRD_FAIL(error, FRD_IMPOSSIBLE, "%s:%" PRIu64 ": out of memory for the line",
                        lines->path, lines->number);
    lines->text = text;
    lines->capacity_bytes = capacity_bytes;
    return true;
}

/*
 * This is not getline, which has no limit and stops only at LF: it would fill memory from /dev/zero
 * or a data file, and take a file with CR endings for one line.
 */
static bool read_line(struct frd_lines *lines, size_t *length, struct frd_error *error)
{
    FILE *const in = lines->in;
    int c = getc_unlocked(in);
    const bool has_line = c != EOF;
    lines->number += has_line;

    size_t used = 0;
    for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(in)) {
        if (c == '\0') {
            frd_lines_refuse(lines, error,
                             "this is UTF-16, compressed or not text; save it as UTF-8");
            return false;
        }
        if (used == lines->capacity_bytes && !grow(lines, error))
            return false;
        lines->text[used++] = (char)c;
    }
    *length = used;
    lines->has_ending = c != EOF;

    if (c == '\r' && (c = getc_unlocked(in)) != '\n')
        ungetc(c, in);
    if (c == EOF && ferror(in))
        return FRD_FAIL(error, FRD_INVALID, "%s: cannot read it: %s", lines->path, strerror(errno));
    return has_line;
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
    free(lines->text);
    lines->text = NULL;
    lines->capacity_bytes = 0;
}
