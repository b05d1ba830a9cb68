#include "tools/report/render/escape.h"

#include <ctype.h>
#include <string.h>

#include "lib/base/utf8.h"

/* Writes one character, and returns what follows. */
static const char *put_next(FILE *out, const char *text)
{
    const size_t length = frd_printable_length(text);
    if (length == 0)
        fputc('?', out);
    else
        fwrite(text, 1, length, out);
    return text + frd_max(length, 1);
}

void frd_put_plain(FILE *out, const char *text, size_t length)
{
    for (const char *const end = text + length; text < end;)
        text = put_next(out, text);
}

static const char *entity(char c)
{
    switch (c) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    default:
        return NULL;
    }
}

void frd_put_markdown(FILE *out, const char *text)
{
    for (const char *at = text; *at != '\0';) {
        if (entity(*at) != NULL) {
            fputs(entity(*at++), out);
            continue;
        }
        const bool inside_word =
            at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("\\`*[]|~#$", *at) != NULL || (*at == '_' && !inside_word))
            fputc('\\', out);
        at = put_next(out, at);
    }
}

void frd_put_xml(FILE *out, const char *text)
{
    while (*text != '\0') {
        if (entity(*text) != NULL)
            fputs(entity(*text++), out);
        else if (*text == '"' || *text == '\'')
            fprintf(out, "&#%d;", *text++);
        else
            text = put_next(out, text);
    }
}

void frd_put_csv(FILE *out, const char *text)
{
    const char first = text[strspn(text, " \n")];
    const bool negative = first == '-' && text[1 + strspn(text + 1, "0123456789.")] == '\0';
    const bool formula = first != '\0' && strchr("=+-@\t\r", first) != NULL && !negative;
    const bool quoted = formula || strpbrk(text, "\",;\t\r\n") != NULL;

    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *text != '\0'; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

size_t frd_text_width(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t i = 0; i < length; i++)
        width += ((unsigned char)text[i] & 0xc0) != 0x80;
    return width;
}

size_t frd_width_of(const char *text)
{
    return frd_text_width(text, strlen(text));
}

size_t frd_line_length(const char *text, size_t width)
{
    size_t length = 0, at_space = 0;
    for (size_t used = 0; text[length] != '\0'; length++) {
        at_space = text[length] == ' ' ? length + 1 : at_space;
        used += frd_text_width(text + length, 1);
        if (used > width)
            return at_space > 0 ? at_space : length;
    }
    return length;
}

size_t frd_count_lines(const char *text, size_t width)
{
    size_t count = 0;
    for (; *text != '\0'; text += frd_line_length(text, width))
        count++;
    return count;
}
