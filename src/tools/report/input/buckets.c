#include "tools/report/input/buckets.h"

#include <stdio.h>
#include <string.h>

enum {
    DIGIT_LIMIT = 15,     /* Jansson reads a longer number, and it is checked afterwards */
    SHORTEST_LIFTED = 16, /* a list that is no longer than its place need not go */
};

static const char *read_number(const char *text, uint64_t *number)
{
    const char *at = text;
    for (*number = 0; *at >= '0' && *at <= '9' && at - text < DIGIT_LIMIT; at++)
        *number = *number * 10 + (uint64_t)(*at - '0');
    return at > text && (*text != '0' || at == text + 1) ? at : NULL;
}

bool frd_bucket_next(const char **at, uint64_t *bound_ns, uint64_t *count)
{
    const char *text = *at;
    text += text[0] == '[' ? 1 : text[0] == ',' && text[1] == ' ' ? 2 : 0;
    if (text == *at || *text != '[' || (text = read_number(text + 1, bound_ns)) == NULL ||
        text[0] != ',' || text[1] != ' ' || (text = read_number(text + 2, count)) == NULL ||
        *text != ']')
        return false;
    *at = text + 1;
    return true;
}

/* NULL unless the whole list is well formed. */
static const char *end_of_list(const char *list)
{
    uint64_t bound_ns, count;
    const char *at = list;
    while (frd_bucket_next(&at, &bound_ns, &count) && *at == ',')
        continue;
    return *at == ']' && at - list >= SHORTEST_LIFTED ? at + 1 : NULL;
}

void frd_buckets_lift(const char *line, char *rest)
{
    /* Within a string the quote would have a backslash before it, so this is the end of a name. */
    static const char name[] = "buckets\": ";
    const char *copied = line;

    for (const char *list = line; (list = strstr(list, name)) != NULL;) {
        list += strlen(name);
        const char *const end = *list == '[' ? end_of_list(list) : NULL;
        if (end == NULL)
            continue;
        memcpy(rest, copied, (size_t)(list - copied));
        rest += list - copied;
        rest += snprintf(rest, SHORTEST_LIFTED, "%td ", line - list);
        list = copied = end;
    }
    memcpy(rest, copied, strlen(copied) + 1);
}
