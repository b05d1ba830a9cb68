/* Plain text that fits a mail. The last dimension makes the rows, and the others head them. */
#include <string.h>

#include "tools/report/render/escape.h"
#include "tools/report/render/prose.h"
#include "tools/report/results/formats.h"
#include "tools/report/results/table.h"

enum {
    KEY_WIDTH_LIMIT = 12, /* a longer value gets a line of its own */
};

struct layout {
    const struct frd_column *key; /* may be NULL */
    size_t key_width;
    int widths[FRD_FIGURE_COUNT]; /* with the gap before it; 0: not shown */
};

static const char *key_of(const struct frd_report *report, const struct layout *layout,
                          const struct frd_cell *cell)
{
    return layout->key != NULL ? frd_report_value(report, layout->key, cell->setup) : "";
}

/* A mail has no room for everything, so the verdict runs on from the ratio, briefly. */
static struct frd_shown brief(const struct frd_cell *cell, enum frd_figure figure)
{
    struct frd_shown shown = frd_show_figure(cell, figure);
    const char *const verdict = frd_cell_verdict(cell);
    if (figure == FRD_FIGURE_RELATIVE && cell->is_baseline && cell->times.count > 0)
        snprintf(shown.text, sizeof shown.text, "%s", verdict);
    else if (figure == FRD_FIGURE_RELATIVE && verdict[0] != '\0')
        snprintf(shown.text, sizeof shown.text, "%.20s %6.6s", frd_show_figure(cell, figure).text,
                 verdict);
    return shown;
}

static struct layout lay_out(const struct frd_report *report)
{
    struct layout layout = {0};
    size_t marks_width = 0, total = 0;
    if (report->dimension_count > 0) {
        layout.key = report->dimensions[report->dimension_count - 1];
        layout.key_width = frd_min(frd_width_of(layout.key->name), KEY_WIDTH_LIMIT);
    }
    for (size_t i = 0; i < report->cell_count; i++) {
        const size_t width = frd_width_of(key_of(report, &layout, &report->cells[i]));
        const size_t marks = strlen(report->cells[i].marks);
        if (width <= KEY_WIDTH_LIMIT)
            layout.key_width = frd_max(layout.key_width, width);
        marks_width = frd_max(marks_width, marks > 0 ? marks + 3 : 0);
    }

    for (enum frd_figure figure = 0; figure < FRD_FIGURE_COUNT; figure++) {
        if (!frd_figure_applies(report, figure) || figure == FRD_FIGURE_VERDICT ||
            figure == FRD_FIGURE_RELATIVE_INTERVAL || figure == FRD_FIGURE_RATE)
            continue;
        size_t width = strlen(frd_figure_heading(figure));
        for (size_t i = 0; i < report->cell_count; i++)
            if (report->cells[i].times.count > 0)
                width = frd_max(width, strlen(brief(&report->cells[i], figure).text));
        layout.widths[figure] = (int)width + 1;
        total += width + 1;
    }

    /* Gaps are doubled while there is room. */
    total += layout.key_width + marks_width;
    for (size_t figure = FRD_FIGURE_COUNT; figure-- > 0 && total < FRD_MAIL_WIDTH;) {
        if (layout.widths[figure] > 0) {
            layout.widths[figure]++;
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

    for (enum frd_figure figure = 0; figure < FRD_FIGURE_COUNT; figure++) {
        if (layout->widths[figure] == 0 ||
            (cell != NULL && cell->times.count == 0 && figure > FRD_FIGURE_MEDIAN))
            continue;
        fprintf(out, " %*s", layout->widths[figure] - 1,
                cell != NULL ? brief(cell, figure).text : frd_figure_heading(figure));
    }
    if (cell != NULL && cell->marks[0] != '\0')
        fprintf(out, " [%s]", cell->marks);
    fputc('\n', out);
}

void frd_report_text(FILE *out, struct frd_report *report)
{
    const struct layout layout = lay_out(report);
    const char *group = "";

    frd_text_paragraph(out, report->options.title);
    frd_text_section(out, &report->setting);
    fputc('\n', out);
    put_row(out, &layout, layout.key != NULL ? layout.key->name : "", NULL);
    for (size_t i = 0; i < report->cell_count; i++) {
        const char *const name = frd_report_name(report, &report->cells[i], layout.key);
        if (strcmp(name, group) != 0) {
            fputs(i > 0 ? "\n" : "", out);
            frd_text_paragraph(out, name[0] != '\0' ? name : "(the rest)");
        }
        group = name;
        put_row(out, &layout, key_of(report, &layout, &report->cells[i]), &report->cells[i]);
    }
    frd_text_section(out, &report->findings);
    frd_text_section(out, &report->advice);
    frd_text_section(out, &report->footnotes);
    frd_text_section(out, &report->method);
}
