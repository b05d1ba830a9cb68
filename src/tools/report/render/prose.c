#include "tools/report/render/prose.h"

#include <string.h>

#include "tools/report/render/escape.h"

enum {
    PROSE_WIDTH = 72
};

void frd_text_paragraph(FILE *out, const char *text)
{
    size_t column = 0;
    for (bool fresh = true; *text != '\0'; fresh = false) {
        const size_t spaces = strspn(text, " ");
        const size_t length = spaces + strcspn(text + spaces, " ");
        const size_t width = frd_text_width(text, length);
        const bool wraps = !fresh && column + width > PROSE_WIDTH;
        const size_t skipped = wraps ? spaces : 0;
        fputs(wraps ? "\n  " : "", out);
        frd_put_plain(out, text + skipped, length - skipped);
        column = (wraps ? 2 : column) + width - skipped;
        text += length;
    }
    fputc('\n', out);
}

void frd_text_section(FILE *out, const struct frd_set *sentences)
{
    fputs(sentences->count > 0 ? "\n" : "", out);
    for (uint32_t i = 0; i < sentences->count; i++)
        frd_text_paragraph(out, frd_set_get(sentences, i));
}

void frd_markdown_list(FILE *out, const struct frd_set *sentences)
{
    fputs(sentences->count > 0 ? "\n" : "", out);
    for (uint32_t i = 0; i < sentences->count; i++) {
        fputs("- ", out);
        frd_put_markdown(out, frd_set_get(sentences, i));
        fputc('\n', out);
    }
}
