#include "lib/base/parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct frd_shown frd_choice_word(const char *words, uint64_t index)
{
    for (; index > 0 && *words != '\0'; words++)
        index -= *words == '|';

    struct frd_shown word;
    snprintf(word.text, sizeof word.text, "%.*s", (int)strcspn(words, "|"), words);
    return word;
}

bool frd_choice_find(const char *name, const char *words, const char *text, uint64_t *index,
                     struct frd_error *error)
{
    for (*index = 0; frd_choice_word(words, *index).text[0] != '\0'; ++*index)
        if (strcasecmp(frd_choice_word(words, *index).text, text) == 0)
            return true;
    return FRD_FAIL(error, FRD_INVALID, "%s: '%.64s' is unknown; choose from %s", name, text,
                    words);
}

static bool parse_value(const struct frd_parameter *parameter, const char *text, double *value,
                        struct frd_error *error)
{
    if (parameter->real_max > 0) {
        char *end;
        *value = strtod(text, &end);
        return (end != text && *end == '\0' && *value >= 0 && *value <= parameter->real_max) ||
               FRD_FAIL(error, FRD_INVALID, "%s: cannot use '%.64s'; write a number from 0 to %g",
                        parameter->name, text, parameter->real_max);
    }

    uint64_t whole = 0;
    const bool ok = parameter->words != NULL
                        ? frd_choice_find(parameter->name, parameter->words, text, &whole, error)
                        : (parameter->quantity.min == 0 && strcasecmp(text, "off") == 0) ||
                              frd_parse(parameter->quantity, parameter->name, text, &whole, error);
    const bool is_bare = parameter->bare_unit != 0 && text[strspn(text, "0123456789_")] == '\0';
    *value = (double)(is_bare ? frd_min(frd_saturating_product(whole, parameter->bare_unit),
                                        parameter->quantity.max)
                              : whole);
    return ok;
}

void frd_parameters_preset(const struct frd_parameter *table, double *values)
{
    struct frd_error unused = {0};
    for (size_t i = 0; table[i].name != NULL; i++)
        parse_value(&table[i], table[i].preset != NULL ? table[i].preset : "0", &values[i],
                    &unused);
}

static bool refuse_name(const struct frd_parameter *table, const char *owner, const char *name,
                        struct frd_error *error)
{
    char names[1024] = "none";
    for (size_t i = 0, used = 0; table[i].name != NULL && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i > 0 ? ", " : "",
                                 table[i].name);
    return FRD_FAIL(error, FRD_INVALID, "%s has no '%.64s'; it has %s", owner, name, names);
}

bool frd_parameters_parse(const struct frd_parameter *table, const char *owner, const char *text,
                          double *values, struct frd_error *error)
{
    for (text += strspn(text, ", "); *text != '\0'; text += strspn(text, ", ")) {
        char name[160];
        const size_t length = strcspn(text, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        text += length;

        char *const equals = strchr(name, '=');
        if (equals == NULL || length >= sizeof name)
            return FRD_FAIL(error, FRD_INVALID, "%s: cannot read '%.64s'; write NAME=VALUE", owner,
                            name);
        *equals = '\0';

        size_t row = 0;
        while (table[row].name != NULL && strcasecmp(table[row].name, name) != 0)
            row++;
        if (table[row].name == NULL)
            return refuse_name(table, owner, name, error);
        if (!parse_value(&table[row], equals + 1, &values[row], error))
            return false;
    }
    return true;
}

bool frd_is_listed(const char *const *names, const char *name)
{
    while (names != NULL && *names != NULL && strcmp(*names, name) != 0)
        names++;
    return names != NULL && *names != NULL;
}
