#include "run/spec.h"

#include <stdlib.h>
#include <string.h>

#include "run/options.h"

/* Any JSON reader, and any shell's arithmetic, holds a seed of this size exactly. */
#define FRESH_SEED_MASK UINT32_MAX

const char *frd_program_name(enum frd_program program)
{
    static const char *const names[FRD_PROGRAM_COUNT] = {
        [FRD_SEQUENTIAL_READ] = "sequential-read",
        [FRD_RANDOM_READ] = "random-read",
        [FRD_PREFETCH_THREADS] = "prefetch-threads",
    };
    return names[program];
}

void frd_spec_init(struct frd_spec *spec, enum frd_program program)
{
    *spec = (struct frd_spec){.program = program, .seed = frd_fresh_seed() & FRESH_SEED_MASK};

    for (const struct frd_option *option = frd_options; option->name != NULL; option++)
        if (frd_option_applies(option, program) && option->preset != NULL)
            frd_option_parse(option, spec, option->preset);
}

struct frd_spec *frd_spec_new(const char *program)
{
    for (enum frd_program candidate = 0; candidate < FRD_PROGRAM_COUNT; candidate++) {
        if (strcmp(program, frd_program_name(candidate)) != 0)
            continue;
        struct frd_spec *const spec = malloc(sizeof *spec);
        if (spec != NULL)
            frd_spec_init(spec, candidate);
        return spec;
    }
    return NULL;
}

void frd_spec_free(struct frd_spec *spec)
{
    free(spec);
}

static uint64_t given_bit(const struct frd_option *option)
{
    return UINT64_C(1) << (option - frd_options);
}

enum frd_status frd_spec_set(struct frd_spec *spec, const char *name, const char *value)
{
    const struct frd_option *const option = frd_option_find(spec->program, name);
    if (option == NULL) {
        frd_error_set(&spec->error, FRD_INVALID, "%s has no option '%.64s'",
                      frd_program_name(spec->program), name);
        return FRD_INVALID;
    }
    if (!frd_option_parse(option, spec, value))
        return FRD_INVALID;
    spec->given |= given_bit(option);
    return FRD_OK;
}

bool frd_spec_has(const struct frd_spec *spec, const char *name)
{
    const struct frd_option *const option = frd_option_find(spec->program, name);
    return option != NULL && (spec->given & given_bit(option)) != 0;
}

const char *frd_label_next(const char *text)
{
    return text + strlen(text) + 1;
}
