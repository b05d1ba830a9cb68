/* Users' text, written so that it stays text. */
#ifndef FRD_TOOLS_REPORT_RENDER_ESCAPE_H
#define FRD_TOOLS_REPORT_RENDER_ESCAPE_H

#include <stdio.h>

#include "lib/base/base.h"

/* In all but CSV, a control character or a byte that is not UTF-8 becomes '?'. */
void frd_put_plain(FILE *out, const char *text, size_t length);
void frd_put_markdown(FILE *out, const char *text);
void frd_put_xml(FILE *out, const char *text);

/* One field. What a spreadsheet would take for a formula gets an apostrophe in front. */
void frd_put_csv(FILE *out, const char *text);

/* The number of UTF-8 characters. */
size_t frd_text_width(const char *text, size_t length);
size_t frd_width_of(const char *text);

/* The bytes of `text` that fill a line of `width` characters, with the space that ends it. */
size_t frd_line_length(const char *text, size_t width);
size_t frd_count_lines(const char *text, size_t width);

#endif
