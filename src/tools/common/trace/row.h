/* One line of a table, split in place into its fields. */
#ifndef FRD_TOOLS_COMMON_TRACE_ROW_H
#define FRD_TOOLS_COMMON_TRACE_ROW_H

#include "lib/base/base.h"

/* Any one of these may separate a table's fields. */
#define FRD_ROW_DELIMITERS ",;\t|"

enum {
    FRD_ROW_FIELD_LIMIT = 256
};

struct frd_row {
    uint32_t count; /* up to the last field that is not empty */
    char *fields[FRD_ROW_FIELD_LIMIT];
};

/* Returns what is wrong, or NULL. */
const char *frd_row_split(char *line, char delimiter, struct frd_row *row);

#endif
