#include "tools/report/render/page.h"

#include <string.h>

#include "foreread/foreread.h"
#include "tools/report/render/escape.h"

static const char own_style[] =
    "body { margin: 0 auto; padding: 2rem 1rem; max-width: 62rem; background: #fff;\n"
    "  color: #1c2127; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;\n"
    "  print-color-adjust: exact }\n"
    "h1 { margin: 0 0 .5rem; font-size: 1.6rem; line-height: 1.2 }\n"
    "h2 { margin: 2.2rem 0 .5rem; padding-bottom: .25rem; font-size: 1.1rem;\n"
    "  border-bottom: 1px solid #d8dce1 }\n"
    "p, ul { margin: .5rem 0 }\n"
    "ul { padding-left: 1.2rem }\n"
    ".quiet, footer { color: #57606a; font-size: .87rem }\n"
    "ul.quiet { padding: 0; list-style: none }\n"
    ".notice { padding: .5rem .8rem; background: #fff6dd; border-left: 4px solid #d9a400 }\n"
    "figure { margin: .8rem 0; break-inside: avoid }\n"
    "figcaption { font-size: .87rem; font-weight: 600 }\n"
    "div > svg { display: block; max-width: 100%; height: auto }\n"
    ".narrow { display: none }\n"
    "@media (max-width: 660px) { .wide { display: none } .narrow { display: block } }\n"
    ".scroll { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-size: .87rem; font-variant-numeric: tabular-nums;\n"
    "  overflow-wrap: normal }\n"
    "th, td { padding: .25rem .55rem; text-align: right; white-space: nowrap }\n"
    "thead th { color: #57606a; font-weight: 600 }\n"
    "footer { margin-top: 2.5rem }\n";

void frd_page_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    frd_put_xml(out, text);
    fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void frd_page_list(FILE *out, const struct frd_set *sentences, const char *class)
{
    if (sentences->count == 0)
        return;
    fprintf(out, "<ul class=\"%s\">\n", class);
    for (uint32_t i = 0; i < sentences->count; i++)
        frd_page_element(out, "li", frd_set_get(sentences, i));
    fputs("</ul>\n", out);
}

void frd_page_trouble(FILE *out, const struct frd_error *trouble)
{
    if (trouble->status == FRD_OK)
        return;
    fputs("<p class=\"notice\">Plots are missing: ", out);
    frd_put_xml(out, trouble->message);
    fputs("</p>\n", out);
}

void frd_page_begin(FILE *out, const char *title, const char *style)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          out);
    frd_page_element(out, "title", title);
    fprintf(out, "<style>\n%s%s</style>\n</head>\n<body>\n", own_style, style);
    frd_page_element(out, "h1", title);
}

void frd_page_end(FILE *out)
{
    fputs("<footer>Made by foreread " FRD_VERSION ".</footer>\n</body>\n</html>\n", out);
}
