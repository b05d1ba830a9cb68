/* The one table of options. It drives parsing, --help and the record's `params`. */
#ifndef FRD_CONFIG_OPTIONS_H
#define FRD_CONFIG_OPTIONS_H

#include "lib/base/json.h"
#include "lib/base/units.h"
#include "lib/config/spec.h"

struct frd_option;

/* How one kind of value is read and written. `field` points into a spec. */
struct frd_value_type {
    bool (*parse)(const struct frd_option *option, const char *text, void *field,
                  struct frd_error *error);
    /* NULL keeps the option out of `params`. */
    void (*write)(const struct frd_option *option, const void *field, struct frd_json *json,
                  const char *key);
};

struct frd_option {
    const char *name;
    const char *argument; /* NULL for a switch. For a choice, its words in the enum's order. */
    const char *preset;   /* the default as a user would type it; NULL leaves the field zero */
    const char *help;     /* NULL keeps the option off the command line */
    const struct frd_value_type *type;
    size_t field_offset;
    size_t field_bytes;
    struct frd_quantity quantity;
    char letter;
    bool job_decides;  /* unless it is given, so the preset does not apply to jobs */
    unsigned programs; /* a bit for each program that has it; 0 for all */
};

/* Ends with a NULL name. */
extern const struct frd_option frd_options[];

extern const struct frd_value_type frd_value_number, frd_value_switch, frd_value_choice,
    frd_value_seed, frd_value_path, frd_value_backend, frd_value_block_size, frd_value_direction,
    frd_value_cpus, frd_value_label, frd_value_optional, frd_value_policy, frd_value_list;

bool frd_option_applies(const struct frd_option *option, enum frd_program program);
const struct frd_option *frd_option_find(enum frd_program program, const char *name);

/* A refusal goes to the spec's error, and leaves the field as it was. */
bool frd_option_parse(const struct frd_option *option, struct frd_spec *spec, const char *text);

/* The word that a choice is set to. */
struct frd_shown frd_option_word(const struct frd_spec *spec, const char *name);

void frd_options_write(const struct frd_spec *spec, struct frd_json *json);

/* For a whole job file: the value that its sections agree on, or else null. */
void frd_options_write_common(const struct frd_spec *whole, const struct frd_spec *const *sections,
                              uint32_t count, struct frd_json *json);

#endif
