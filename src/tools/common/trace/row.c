#include "tools/common/trace/row.h"

#include <string.h>

/* Returns what follows the closing quote, or NULL if there is none. */
static char *unquote(char *field)
{
    char *out = field;
    for (char *in = field + 1; *in != '\0'; *out++ = *in++)
        if (*in == '"' && *++in != '"') {
            *out = '\0';
            return in;
        }
    return NULL;
}

const char *frd_row_split(char *line, char delimiter, struct frd_row *row)
{
    const char *const blanks = delimiter == '\t' ? " " : " \t";
    row->count = 0;

    for (uint32_t i = 0; i < FRD_ROW_FIELD_LIMIT; i++) {
        char *const field = line + strspn(line, blanks);
        const bool is_quoted = *field == '"';
        char *end =
            is_quoted ? unquote(field) : field + strcspn(field, (const char[]){delimiter, '\0'});
        if (end == NULL)
            return "a quote is not closed; a field cannot span lines";
        end += strspn(end, blanks);
        if (*end != delimiter && *end != '\0')
            return "text follows a closing quote; write a quote inside a field twice";

        const bool is_last = *end == '\0';
        line = end + 1;
        while (!is_quoted && end > field && strchr(blanks, end[-1]) != NULL)
            end--;
        *end = '\0';
        row->fields[i] = field;
        if (*field != '\0')
            row->count = i + 1;
        if (is_last)
            return NULL;
    }
    return "there are too many fields; the limit is 256";
}
