/* Markdown with a table as GitHub and GitLab take it. */
#include <string.h>

#include "tools/report/output/formats.h"
#include "tools/report/output/table.h"
#include "tools/report/render/escape.h"
#include "tools/report/render/prose.h"
#include "tools/report/results/words.h"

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
        put_entry(out, cell != NULL
                           ? frd_words_for_value(report, report->dimensions[i], cell->setup)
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

static void put_answers(FILE *out, const struct frd_report *report)
{
    for (size_t i = 0; i < report->answer_count; i++) {
        fputs("\n**", out);
        frd_put_markdown(out,
                         report->answers[i].headline + strspn(report->answers[i].headline, " "));
        fputs(report->answers[i].detail[0] != '\0' ? "** " : "**", out);
        frd_put_markdown(out, report->answers[i].detail);
        fputc('\n', out);
    }
}

/* With no total, the headings. */
static void put_total(FILE *out, const char *name, const struct frd_total *total)
{
    put_entry(out, name);
    for (size_t column = 0; column < FRD_TOTAL_COLUMNS; column++)
        put_entry(out, frd_total_entry(total, column).text);
    fputs("|\n", out);
}

static void put_totals(FILE *out, struct frd_report *report)
{
    if (report->total_count == 0)
        return;
    fputc('\n', out);
    put_total(out, "the fleet's total", NULL);
    fputs("|---", out);
    for (size_t column = 0; column < FRD_TOTAL_COLUMNS; column++)
        fputs("|--:", out);
    fputs("|\n", out);
    for (size_t i = 0; i < report->total_count; i++)
        put_total(out, frd_total_name(report, &report->totals[i]), &report->totals[i]);
}

void frd_report_markdown(FILE *out, struct frd_report *report)
{
    fputs("## ", out);
    frd_put_markdown(out, report->options.title);
    fputc('\n', out);
    put_answers(out, report);
    frd_markdown_list(out, &report->findings);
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

    put_totals(out, report);
    fputs("\n### Notes\n", out);
    frd_markdown_list(out, &report->footnotes);
    frd_markdown_list(out, &report->method);
}
