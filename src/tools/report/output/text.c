/* Plain text that fits a mail. The last dimension makes the rows, and the others head them. */
#include <string.h>

#include "tools/report/output/formats.h"
#include "tools/report/output/table.h"
#include "tools/report/render/escape.h"
#include "tools/report/render/prose.h"
#include "tools/report/results/stages.h"
#include "tools/report/results/words.h"

enum {
    KEY_WIDTH_LIMIT = 12,  /* a longer value gets a line of its own */
    TOTAL_NAME_WIDTH = 24, /* and so does a longer name */
};

struct layout {
    const struct frd_column *key; /* may be NULL */
    size_t key_width;
    bool has_columns;
    int widths[FRD_TABLE_COLUMN_LIMIT]; /* with the gap before it; 0: not shown */
};

static const char *key_of(struct frd_report *report, const struct layout *layout,
                          const struct frd_cell *cell)
{
    if (cell->section_name != NULL)
        return frd_table_section(report, cell);
    return layout->key != NULL ? frd_words_for_value(report, layout->key, cell->setup) : "";
}

/* A mail has little room: the verdict runs on from the ratio, and an interval shares its median's
 * unit. */
static struct frd_shown brief(const struct frd_cell *cell, size_t column)
{
    struct frd_shown shown = frd_table_entry(cell, column);
    const char *const verdict = frd_cell_verdict(cell);
    if (column == FRD_TABLE_INTERVAL)
        shown.text[strcspn(shown.text, " ")] = '\0';
    else if (column == FRD_TABLE_RELATIVE && cell->is_baseline && cell->times.count > 0)
        snprintf(shown.text, sizeof shown.text, "%s", verdict);
    else if (column == FRD_TABLE_RELATIVE && verdict[0] != '\0')
        snprintf(shown.text, sizeof shown.text, "%.20s %6.6s", frd_table_entry(cell, column).text,
                 verdict);
    return shown;
}

static struct layout lay_out(struct frd_report *report, enum frd_table_width table)
{
    struct layout layout = {0};
    size_t marks_width = 0, total = 0;
    if (report->dimension_count > 0) {
        layout.key = report->dimensions[report->dimension_count - 1];
        layout.key_width = frd_min(frd_width_of(layout.key->name), KEY_WIDTH_LIMIT);
    }
    for (size_t i = 0; i < report->row_count; i++) {
        const size_t width = frd_width_of(key_of(report, &layout, report->rows[i]));
        const size_t marks = strlen(report->rows[i]->marks);
        if (width <= KEY_WIDTH_LIMIT)
            layout.key_width = frd_max(layout.key_width, width);
        marks_width = frd_max(marks_width, marks > 0 ? marks + 3 : 0);
    }

    for (size_t column = 0; column < FRD_TABLE_COLUMN_LIMIT; column++) {
        if (!frd_table_has(report, table, column))
            continue;
        size_t width = strlen(frd_table_heading(column));
        for (size_t i = 0; i < report->row_count; i++)
            if (report->rows[i]->times.count > 0)
                width = frd_max(width, strlen(brief(report->rows[i], column).text));
        layout.widths[column] = (int)width + 1;
        layout.has_columns = true;
        total += width + 1;
    }

    /* Gaps are doubled while there is room. */
    total += layout.key_width + marks_width;
    for (size_t column = FRD_TABLE_COLUMN_LIMIT; column-- > 0 && total < FRD_MAIL_WIDTH;) {
        if (layout.widths[column] > 0) {
            layout.widths[column]++;
            total++;
        }
    }
    return layout;
}

/* With no cell, the headings. */
static void put_row(FILE *out, const struct layout *layout, const char *key,
                    const struct frd_cell *cell)
{
    const bool fits = frd_width_of(key) <= layout->key_width;
    fprintf(out, "%*s", fits ? (int)(layout->key_width - frd_width_of(key)) : 0, "");
    frd_put_plain(out, key, strlen(key));
    if (!fits)
        fprintf(out, "\n%*s", (int)layout->key_width, "");

    for (size_t column = 0; column < FRD_TABLE_COLUMN_LIMIT; column++) {
        if (layout->widths[column] == 0 ||
            (cell != NULL && cell->times.count == 0 && column > FRD_TABLE_MEDIAN))
            continue;
        fprintf(out, " %*s", layout->widths[column] - 1,
                cell != NULL ? brief(cell, column).text : frd_table_heading(column));
    }
    if (cell != NULL && cell->marks[0] != '\0')
        fprintf(out, " [%s]", cell->marks);
    fputc('\n', out);
}

static void put_answers(FILE *out, struct frd_report *report)
{
    for (size_t i = 0; i < report->answer_count; i++) {
        const struct frd_statement answer = report->answers[i];
        fputs(i == 0 ? "\n" : "", out);
        frd_text_paragraph(out,
                           FRD_REPORT_TEXT(report, "%s%s%s", answer.headline,
                                           answer.detail[0] != '\0' ? " " : "", answer.detail));
    }
}

/* With no total, the headings. */
static void put_total(FILE *out, const char *name, const struct frd_total *total)
{
    const int width = (int)frd_width_of(name);
    frd_put_plain(out, name, strlen(name));
    fprintf(out, "%s%*s", width > TOTAL_NAME_WIDTH ? "\n" : "",
            TOTAL_NAME_WIDTH - (width > TOTAL_NAME_WIDTH ? 0 : width), "");
    for (size_t column = 0; column < FRD_TOTAL_COLUMNS; column++)
        fprintf(out, " %8s", frd_total_entry(total, column).text);
    fputc('\n', out);
}

static void put_totals(FILE *out, struct frd_report *report)
{
    if (report->total_count == 0)
        return;
    fputc('\n', out);
    put_total(out, "The fleet's total", NULL);
    for (size_t i = 0; i < report->total_count; i++)
        put_total(out, frd_total_name(report, &report->totals[i]), &report->totals[i]);
}

static void put_table(FILE *out, struct frd_report *report, enum frd_table_width table)
{
    const struct layout layout = lay_out(report, table);
    const char *group = "";
    if (!layout.has_columns)
        return;

    fputc('\n', out);
    put_row(out, &layout, layout.key != NULL ? layout.key->name : "", NULL);
    for (size_t i = 0; i < report->row_count; i++) {
        const char *const name = frd_words_for_cell(
            report, report->rows[i], (struct frd_dimensions){FRD_KINDS_ALL, layout.key});
        if (strcmp(name, group) != 0) {
            fputs(i > 0 ? "\n" : "", out);
            frd_text_paragraph(out, name[0] != '\0' ? name : "(the rest)");
        }
        group = name;
        put_row(out, &layout, key_of(report, &layout, report->rows[i]), report->rows[i]);
    }
}

void frd_report_text(FILE *out, struct frd_report *report)
{
    frd_text_paragraph(out, report->options.title);
    put_answers(out, report);
    frd_text_section(out, &report->findings);
    frd_text_section(out, &report->setting);
    put_table(out, report, FRD_TABLE_NARROW);
    put_table(out, report, FRD_TABLE_LOADED);
    put_totals(out, report);
    frd_text_section(out, &report->footnotes);
    frd_text_section(out, &report->method);
}
