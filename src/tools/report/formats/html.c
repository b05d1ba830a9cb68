/* A page that is one file, fetches nothing and runs no script. */
#include <string.h>

#include "tools/report/formats/format.h"
#include "tools/report/render/escape.h"

enum {
    WIDE_PX = 960,
    NARROW_PX = 350,
};

static const char styles[] =
    "body { margin: 0 auto; padding: 2rem 1rem; max-width: 62rem; background: #fff;\n"
    "  color: #1c2127; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;\n"
    "  print-color-adjust: exact }\n"
    "h1 { margin: 0 0 .5rem; font-size: 1.6rem; line-height: 1.2 }\n"
    "h2, summary { margin: 1.2rem 0 .5rem; padding-bottom: .25rem; font-size: 1.1rem;\n"
    "  font-weight: 700; border-bottom: 1px solid #d8dce1 }\n"
    "summary { cursor: pointer }\n"
    "p, ul { margin: .5rem 0 } ul { padding: 0; list-style: none }\n"
    ".quiet, footer { color: #57606a; font-size: .87rem }\n"
    ".notice { padding: .5rem .8rem; background: #fff6dd; border-left: 4px solid #d9a400 }\n"
    ".answer, pre { padding: .5rem .8rem; background: #f3f6f9 }\n"
    ".answer { border-left: 4px solid #0072b2 } .answer span { display: block; font-size: .87rem "
    "}\n"
    "pre { font-size: .8rem; white-space: pre-wrap }\n"
    "figure { margin: 1.5rem 0; break-inside: avoid }\n"
    "div > svg { display: block; max-width: 100%; height: auto }\n"
    ".narrow { display: none }\n"
    ".scroll { margin-bottom: 1rem; overflow-x: auto }\n"
    "table { min-width: 100%; border-collapse: collapse; font-size: .87rem;\n"
    "  font-variant-numeric: tabular-nums; overflow-wrap: normal }\n"
    "th, td { padding: .25rem .35rem; text-align: right; white-space: nowrap }\n"
    "th { color: #57606a; font-weight: 600 } .word { text-align: left }\n"
    ".answer td.word { white-space: normal }\n"
    ".figures tbody tr:hover { background: #f3f6f9 }\n"
    ".first { border-top: 1px solid #d8dce1 } tr.chosen { font-weight: 700 }\n"
    ".matrix { min-width: 0; border-collapse: separate; border-spacing: 2px }\n"
    ".matrix td, .matrix th { min-width: 3.2rem; padding: .4rem .5rem; text-align: center }\n"
    ".matrix td { border-radius: 3px; background: #f0f1f3 }\n"
    ".matrix .word { position: sticky; left: 0; min-width: 7.5rem; padding-left: 0;\n"
    "  background: #fff; text-align: left; white-space: normal }\n"
    ".matrix .none { background: none; color: #57606a }\n"
    ".matrix .good { background: #a3dfcf; font-weight: 700 }\n"
    ".matrix .improved { background: #c4e0f5 } .matrix .slower1 { background: #fde5dc }\n"
    ".matrix .slower2 { background: #f8c1ad } .matrix .slower3 { background: #ee9272 }\n"
    ".matrix .chosen { box-shadow: inset 0 0 0 2px #1c2127 }\n"
    "footer { margin-top: 2.5rem }\n"
    "@media (max-width: 660px) { body { padding-top: 1rem } h1 { font-size: 1.2rem }\n"
    "  .wide { display: none } .narrow { display: block }\n"
    "  .matrix { font-size: .72rem; line-height: 1.25 }\n"
    "  .matrix td, .matrix th { min-width: 0; padding: .4rem .2rem }\n"
    "  .matrix .word { min-width: 4.5rem } }\n";

/* `style` may be "". */
static void put(struct frd_page *page, const char *tag, const char *style, const char *text)
{
    fprintf(page->out, style[0] != '\0' ? "<%s class=\"%s\">" : "<%s%s>", tag, style);
    frd_put_xml(page->out, text);
    fprintf(page->out, "</%s>\n", tag);
}

static void begin(struct frd_page *page, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          page->out);
    put(page, "title", "", title);
    fprintf(page->out, "<style>\n%s</style>\n</head>\n<body>\n", styles);
    put(page, "h1", "", title);
}

static void lead(struct frd_page *page, const char *headline, const char *detail)
{
    fputs("<p class=\"answer\">", page->out);
    put(page, "strong", "", headline);
    put(page, "span", "", detail);
    fputs("</p>\n", page->out);
}

static void sentences(struct frd_page *page, const struct frd_set *each, const char *style)
{
    fprintf(page->out, "<ul class=\"%s\">\n", style);
    for (uint32_t i = 0; i < each->count; i++)
        put(page, "li", "", frd_set_get(each, i));
    fputs("</ul>\n", page->out);
}

static void put_row(struct frd_page *page, const char *tag, const struct frd_table_row *row)
{
    fprintf(page->out, "<tr class=\"%s\">", row->style != NULL ? row->style : "");
    for (const struct frd_table_entry *entry = row->entries; entry < row->entries + row->count;
         entry++)
        put(page, tag, entry->is_word ? "word" : entry->style, entry->text);
    fputs("</tr>\n", page->out);
}

static void table(struct frd_page *page, const struct frd_table *rows, const char *style)
{
    fprintf(page->out, "<div class=\"scroll\"><table class=\"%s\">\n<thead>", style);
    put_row(page, "th", &rows->headings);
    fputs("</thead>\n<tbody>\n", page->out);
    for (size_t i = 0; i < rows->row_count; i++)
        put_row(page, "td", &rows->rows[i]);
    fputs("</tbody></table></div>\n", page->out);
}

/* It is drawn for two widths of screen. */
static void picture(struct frd_page *page, const struct frd_picture *drawn)
{
    const struct frd_caption caption = {drawn->title, NULL, &drawn->notes};
    fputs("<figure><div class=\"wide\">\n", page->out);
    frd_charts_draw(page->out, &page->gnuplot, drawn->charts, drawn->chart_count, caption, WIDE_PX);
    fputs("</div><div class=\"narrow\">\n", page->out);
    frd_charts_draw(page->out, &page->gnuplot, drawn->charts, drawn->chart_count, caption,
                    NARROW_PX);
    fputs("</div></figure>\n", page->out);
}

static void code(struct frd_page *page, const struct frd_set *lines)
{
    fputs("<pre>", page->out);
    for (uint32_t i = 0; i < lines->count; i++) {
        frd_put_xml(page->out, frd_set_get(lines, i));
        fputc('\n', page->out);
    }
    fputs("</pre>\n", page->out);
}

static void section(struct frd_page *page, const char *heading, bool is_folded)
{
    fputs(is_folded ? "<details>" : "", page->out);
    put(page, is_folded ? "summary" : "h2", "", heading);
}

static void unfold(struct frd_page *page)
{
    fputs("</details>\n", page->out);
}

static void end(struct frd_page *page)
{
    if (page->gnuplot.trouble.status != FRD_OK)
        put(page, "p", "notice", frd_text("Plots are missing: %s", page->gnuplot.trouble.message));
    fputs("<footer>Made by foreread " FRD_VERSION ".</footer>\n</body>\n</html>\n", page->out);
}

const struct frd_format frd_format_html = {
    "html", FRD_ROOM_FOR_ALL, begin, lead, sentences, table, picture, code, section, unfold, end};
