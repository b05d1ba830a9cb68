#include "lib/base/lines.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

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

static bool read_line(struct frd_lines *lines, size_t *length, struct frd_error *error)
{
    int c = getc_unlocked(lines->in);
    const bool has_line = c != EOF;
    lines->number += has_line;

    for (*length = 0; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(lines->in)) {
        if (c == '\0') {
            frd_lines_refuse(lines, error,
                             "this is UTF-16, compressed or not text; save it as UTF-8");
            return false;
        }
        if (*length == FRD_LINE_LIMIT_BYTES) {
            frd_lines_refuse(lines, error, "the line is too long; the limit is %d bytes",
                             FRD_LINE_LIMIT_BYTES);
            return false;
        }
        lines->text[(*length)++] = (char)c;
    }
    if (c == '\r' && (c = getc_unlocked(lines->in)) != '\n')
        ungetc(c, lines->in);
    if (c == EOF && ferror(lines->in))
        return FRD_FAIL(error, FRD_INVALID, "%s: cannot read it: %s", lines->path, strerror(errno));
    return has_line;
}

char *frd_lines_next(struct frd_lines *lines, struct frd_error *error)
{
    for (size_t length; read_line(lines, &length, error);) {
        while (length > 0 && isspace((unsigned char)lines->text[length - 1]))
            length--;
        lines->text[length] = '\0';

        /* Files that were joined have a mark in the middle too. */
        char *line = lines->text + (strncmp(lines->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        line += strspn(line, " \t\f\v");
        if (*line != '\0')
            return line;
    }
    return NULL;
}
