/* Markdown with a table as GitHub and GitLab take it. */
#include "tools/report/render/escape.h"
#include "tools/report/render/prose.h"
#include "tools/report/results/formats.h"
#include "tools/report/results/table.h"

static void put_entry(FILE *out, const char *text)
{
    fputs("| ", out);
    frd_put_markdown(out, text);
    fputc(' ', out);
}

/* With no cell, the headings. */
static void put_row(FILE *out, struct frd_report *report, const struct frd_cell *cell)
{
    for (size_t i = 0; i < report->dimension_count; i++)
        put_entry(out, cell != NULL ? frd_report_value(report, report->dimensions[i], cell->setup)
                                    : report->dimensions[i]->name);
    if (frd_table_has_sections(report))
        put_entry(out, cell != NULL ? frd_table_section(report, cell) : "section");
    for (size_t column = 0; column < FRD_TABLE_COLUMN_LIMIT; column++)
        if (frd_table_has(report, FRD_TABLE_WIDE, column))
            put_entry(out, cell ? frd_table_entry(cell, column).text : frd_table_heading(column));
    if (report->footnotes.count > 0)
        put_entry(out, cell != NULL ? cell->marks : "notes");
    fputs("|\n", out);
}

void frd_report_markdown(FILE *out, struct frd_report *report)
{
    fputs("## ", out);
    frd_put_markdown(out, report->options.title);
    fputc('\n', out);
    frd_markdown_list(out, &report->setting);

    fputc('\n', out);
    put_row(out, report, NULL);
    for (size_t i = 0; i < report->dimension_count + frd_table_has_sections(report); i++)
        fputs("|---", out);
    for (size_t column = 0; column < FRD_TABLE_COLUMN_LIMIT; column++)
        if (frd_table_has(report, FRD_TABLE_WIDE, column))
            fputs(column == FRD_TABLE_VERDICT ? "|---" : "|--:", out);
    fputs(report->footnotes.count > 0 ? "|---|\n" : "|\n", out);
    for (size_t i = 0; i < report->row_count; i++)
        put_row(out, report, report->rows[i]);

    frd_markdown_list(out, &report->findings);
    frd_markdown_list(out, &report->advice);
    fputs("\n### Notes\n", out);
    frd_markdown_list(out, &report->footnotes);
    frd_markdown_list(out, &report->method);
}
