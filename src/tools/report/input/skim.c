#include "tools/report/input/skim.h"

#include <string.h>

enum {
    TO_SETUP = 1,
    TO_RUN = 2,
    RULE_DEPTH = 3,
    NESTING_LIMIT = 32,
};

/* A list ends with the rule for all other names. */
struct rule {
    const char *name;
    int destinations;
    const struct rule *members;
};

/* clang-format off */
static const struct rule label_rules[] = {
    {.name = "repeat"}, {.name = "sweep"}, {.name = "seed"}, {.destinations = TO_SETUP},
};
static const struct rule param_rules[] = {{.name = "seed"}, {.destinations = TO_SETUP}};
static const struct rule total_rules[] = {
    {"elapsed_ns", TO_RUN, NULL}, {"accesses", TO_RUN, NULL}, {"bytes", TO_RUN, NULL},
    {"user_ns", TO_RUN, NULL}, {"system_ns", TO_RUN, NULL}, {0},
};
static const struct rule read_rules[] = {
    {"p50_ns", TO_RUN, NULL}, {"p99_ns", TO_RUN, NULL}, {"p999_ns", TO_RUN, NULL},
    {"buckets", TO_RUN, NULL}, {0},
};
static const struct rule latency_rules[] = {{"read", TO_RUN, read_rules}, {0}};
static const struct rule record_rules[] = {
    {"schema", TO_RUN, NULL}, {"status", TO_RUN | TO_SETUP, NULL},
    {"error", TO_RUN, NULL}, {"warnings", TO_RUN, NULL},
    {"totals", TO_RUN, total_rules}, {"latency", TO_RUN, latency_rules},
    {"program", TO_SETUP, NULL}, {"version", TO_SETUP, NULL},
    {"simulated", TO_SETUP, NULL}, {"host", TO_SETUP, NULL},
    {"labels", TO_SETUP, label_rules}, {"params", TO_SETUP, param_rules},
    {0},
};
/* clang-format on */

struct cursor {
    const char *at;
    bool unchecked; /* it passed an escape or a byte beyond ASCII, which only Jansson can judge */
};

static void skip_spaces(struct cursor *cursor)
{
    while (*cursor->at == ' ' || *cursor->at == '\t' || *cursor->at == '\r')
        cursor->at++;
}

static bool takes(struct cursor *cursor, char c)
{
    skip_spaces(cursor);
    if (*cursor->at != c)
        return false;
    cursor->at++;
    return true;
}

static bool skip_string(struct cursor *cursor)
{
    if (!takes(cursor, '"'))
        return false;
    const unsigned char *at = (const unsigned char *)cursor->at;
    for (; *at != '"'; at++) {
        if (*at == '\\' || *at > '~') {
            cursor->unchecked = true;
            at += *at == '\\';
        }
        if (*at < ' ')
            return false;
    }
    cursor->at = (const char *)at + 1;
    return true;
}

static bool skip_digits(struct cursor *cursor)
{
    const char *const start = cursor->at;
    while (*cursor->at >= '0' && *cursor->at <= '9')
        cursor->at++;
    return cursor->at > start;
}

static bool skip_number(struct cursor *cursor)
{
    cursor->at += *cursor->at == '-';
    if (*cursor->at == '0')
        cursor->at++;
    else if (!skip_digits(cursor))
        return false;
    if (*cursor->at == '.') {
        cursor->at++;
        if (!skip_digits(cursor))
            return false;
    }
    if (*cursor->at != 'e' && *cursor->at != 'E')
        return true;
    cursor->at += 1 + (cursor->at[1] == '+' || cursor->at[1] == '-');
    return skip_digits(cursor);
}

static bool skip_scalar(struct cursor *cursor)
{
    const char first = *cursor->at;
    if (first < 'a')
        return first == '"' ? skip_string(cursor) : skip_number(cursor);

    const char *const word = first == 'n' ? "null" : first == 't' ? "true" : "false";
    if (strncmp(cursor->at, word, strlen(word)) != 0)
        return false;
    cursor->at += strlen(word);
    return true;
}

static bool skip_name(struct cursor *cursor)
{
    return skip_string(cursor) && takes(cursor, ':');
}

static bool skip_value(struct cursor *cursor)
{
    char closers[NESTING_LIMIT];
    for (size_t depth = 0;;) {
        if (depth == NESTING_LIMIT ||
            (depth > 0 && closers[depth - 1] == '}' && !skip_name(cursor)))
            return false;
        if (takes(cursor, '{') || takes(cursor, '[')) {
            closers[depth] = cursor->at[-1] == '{' ? '}' : ']';
            if (!takes(cursor, closers[depth])) {
                depth++;
                continue;
            }
        } else if (!skip_scalar(cursor)) {
            return false;
        }

        while (depth > 0 && takes(cursor, closers[depth - 1]))
            depth--;
        if (depth == 0 || !takes(cursor, ','))
            return depth == 0;
    }
}

static const struct rule *rule_for(const struct rule *rule, const char *quoted)
{
    for (; rule->name != NULL; rule++) {
        if (rule->name[0] != quoted[1])
            continue;
        const size_t length = strlen(rule->name);
        if (strncmp(quoted + 1, rule->name, length) == 0 && quoted[1 + length] == '"')
            break;
    }
    return rule;
}

/* Members get their commas here. */
static void append(char *text, size_t *length, const char *piece, size_t piece_length)
{
    if (*length > 0 && piece[0] == '"' && text[*length - 1] != '{')
        text[(*length)++] = ',';
    memcpy(text + *length, piece, piece_length);
    *length += piece_length;
}

static void send(struct frd_skim *skim, int destinations, const char *start, const char *end)
{
    if (destinations & TO_SETUP)
        append(skim->setup, &skim->setup_length, start, (size_t)(end - start));
    if (destinations & TO_RUN)
        append(skim->run, &skim->run_length, start, (size_t)(end - start));
}

bool frd_skim(struct frd_skim *skim, const char *line, size_t length)
{
    static const struct rule whole = {NULL, TO_SETUP | TO_RUN, record_rules};
    const struct rule *open[RULE_DEPTH] = {&whole};
    struct cursor cursor = {.at = line};

    skim->setup_length = skim->run_length = 0;
    if (!takes(&cursor, '{'))
        return false;
    send(skim, whole.destinations, cursor.at - 1, cursor.at);

    for (size_t depth = 1;;) {
        skip_spaces(&cursor);
        const char *const start = cursor.at;
        cursor.unchecked = false;
        if (!skip_name(&cursor))
            return false;

        const struct rule *const rule = rule_for(open[depth - 1]->members, start);
        const bool enters = rule->members != NULL && depth < RULE_DEPTH && takes(&cursor, '{');
        if ((!enters && !skip_value(&cursor)) || (rule->destinations == 0 && cursor.unchecked))
            return false;
        send(skim, rule->destinations, start, cursor.at);
        if (enters)
            open[depth++] = rule;

        const size_t depth_inside = depth;
        while (depth > 0 && takes(&cursor, '}'))
            send(skim, open[--depth]->destinations, cursor.at - 1, cursor.at);
        if (depth == 0)
            break;
        if (!(enters && depth == depth_inside) && !takes(&cursor, ','))
            return false;
    }
    skip_spaces(&cursor);
    return cursor.at == line + length;
}
