/* Lists such as "latency=1ms,channels=8", read against a table. */
#ifndef FRD_BASE_PARAMETERS_H
#define FRD_BASE_PARAMETERS_H

#include "lib/base/units.h"

struct frd_parameter {
    const char *name;   /* NULL ends the table */
    const char *preset; /* as a user would type it; NULL means 0 */
    /* A whole number, for which "off" is 0 if that is allowed, unless one of the next is set. */
    struct frd_quantity quantity;
    const char *words;  /* "a|b|c" give 0, 1 and 2 */
    double real_max;    /* any number from 0 to this */
    uint32_t bare_unit; /* not 0 if a size without a unit counts in these, and not in bytes */
};

/* `values` has an entry for each row of the table. */
void frd_parameters_preset(const struct frd_parameter *table, double *values);

/* Changes only those that are named. `owner` starts the error's message. */
bool frd_parameters_parse(const struct frd_parameter *table, const char *owner, const char *text,
                          double *values, struct frd_error *error);

/* The word at that place in "a|b|c", or "" past the last. */
struct frd_shown frd_choice_word(const char *words, uint64_t index);

/* Whether a list that ends with NULL has this name. The list may be NULL. */
bool frd_is_listed(const char *const *names, const char *name);

/* In any letter case. */
bool frd_choice_find(const char *name, const char *words, const char *text, uint64_t *index,
                     struct frd_error *error);

#endif
