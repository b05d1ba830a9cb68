/* What a report's stages and formats share: its memory, and the names and order of its values. */
#include <stdlib.h>
#include <string.h>

#include "tools/report/results/spelling.h"
#include "tools/report/results/stages.h"

void *frd_report_allocate(struct frd_report *report, size_t count, size_t element_bytes)
{
    void *const memory = calloc(frd_max(count, 1), element_bytes);
    report->out_of_memory |= memory == NULL;
    return memory;
}

const char *frd_report_join(struct frd_report *report, const char *list, const char *separator,
                            const char *item)
{
    return FRD_REPORT_TEXT(report, "%s%s%s", list, list[0] != '\0' ? separator : "", item);
}

const char *frd_report_value(const struct frd_report *report, const struct frd_column *column,
                             uint32_t setup)
{
    uint32_t value = column->values[setup];
    if (column->spellings != NULL && column->spellings[value] != FRD_ABSENT)
        value = column->spellings[value];
    return value == FRD_ABSENT ? "-" : frd_set_get(&report->results->texts, value);
}

const char *frd_report_position(const struct frd_report *report, size_t position)
{
    return report->axis != NULL
               ? frd_report_value(report, report->axis, report->positions[position])
               : "";
}

const char *frd_report_name(struct frd_report *report, const struct frd_cell *cell,
                            const struct frd_column *except)
{
    const char *name = "";
    for (size_t i = 0; i < report->dimension_count; i++) {
        const struct frd_column *const column = report->dimensions[i];
        const char *const value = frd_report_value(report, column, cell->setup);
        if (column == except || column->values[cell->setup] == FRD_ABSENT)
            continue;
        if (column->origin == FRD_ORIGIN_SIDE)
            name = frd_report_join(report, name, ", ", value);
        else
            name = frd_report_join(report, name, ", ",
                                   FRD_REPORT_TEXT(report, "%s=%s", column->name, value));
    }
    return name;
}

const char *frd_report_measure(const struct frd_report *report)
{
    static const char *const names[] = {"time", "time per access", "time per MiB"};
    return names[report->basis];
}

bool frd_column_is_distance(const struct frd_column *column)
{
    return column != NULL && strcmp(column->name, "distance") == 0;
}

int frd_column_order(const struct frd_report *report, const struct frd_column *column, uint32_t a,
                     uint32_t b)
{
    if (column->values[a] == column->values[b])
        return 0;
    const char *const x = frd_set_get(&report->results->texts, column->values[a]);
    const char *const y = frd_set_get(&report->results->texts, column->values[b]);
    if (column->origin == FRD_ORIGIN_SIDE)
        return strcmp(x, "before") == 0 ? -1 : 1;
    return frd_value_order(column->name, x, y);
}
