/* Sentences, as plain text that fits a mail or as Markdown. */
#ifndef FRD_TOOLS_REPORT_RENDER_PROSE_H
#define FRD_TOOLS_REPORT_RENDER_PROSE_H

#include <stdio.h>

#include "tools/common/set.h"

enum {
    FRD_MAIL_WIDTH = 78
};

/* Wrapped text, and sentences after a blank line. */
void frd_text_paragraph(FILE *out, const char *text);
void frd_text_section(FILE *out, const struct frd_set *sentences);
void frd_markdown_list(FILE *out, const struct frd_set *sentences);

#endif
