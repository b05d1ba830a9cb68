/* The frame of an HTML page that is one file, fetches nothing and runs no script. */
#ifndef FRD_TOOLS_REPORT_RENDER_PAGE_H
#define FRD_TOOLS_REPORT_RENDER_PAGE_H

#include <stdio.h>

#include "lib/base/error.h"
#include "tools/common/set.h"

/* `style` is CSS to add to the page's own. A <figure> may hold a "wide" and a "narrow" picture. */
void frd_page_begin(FILE *out, const char *title, const char *style);
void frd_page_end(FILE *out);

/* `tag` may go on to attributes, as in "p class=\"notice\"". `text` is escaped. */
void frd_page_element(FILE *out, const char *tag, const char *text);
void frd_page_list(FILE *out, const struct frd_set *sentences, const char *class);

/* Says why plots are missing, if they are. */
void frd_page_trouble(FILE *out, const struct frd_error *trouble);

#endif
