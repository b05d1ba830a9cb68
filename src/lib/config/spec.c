#include "lib/config/spec.h"

#include <stdlib.h>
#include <string.h>

#include "lib/config/options.h"

/* Any JSON reader, and any shell's arithmetic, holds a seed of this size exactly. */
#define FRESH_SEED_MASK UINT32_MAX

const char *frd_program_name(enum frd_program program)
{
    static const char *const names[FRD_PROGRAM_COUNT] = {
        [FRD_SEQUENTIAL_READ] = "sequential-read",
        [FRD_RANDOM_READ] = "random-read",
        [FRD_PREFETCH_THREADS] = "prefetch-threads",
        [FRD_STREAM] = "stream",
        [FRD_REPLAY] = "replay",
        [FRD_WAL_REPLAY] = "wal replay",
        [FRD_JOB] = "job",
    };
    return names[program];
}

void frd_spec_init(struct frd_spec *spec, enum frd_program program)
{
    *spec = (struct frd_spec){
        .program = program,
        .run.seed = frd_fresh_seed() & FRESH_SEED_MASK,
        .lookahead.policy = &frd_policy_fixed,
        .lookahead.concurrency = FRD_NONE,
    };

    for (const struct frd_option *option = frd_options; option->name != NULL; option++)
        if (frd_option_applies(option, program) && option->preset != NULL)
            frd_option_parse(option, spec, option->preset);
}

struct frd_spec *frd_spec_new(const char *program)
{
    for (enum frd_program candidate = 0; candidate <= FRD_STREAM; candidate++) {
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
    spec->given[option - frd_options] = true;
    return FRD_OK;
}

enum frd_status frd_spec_set_policy(struct frd_spec *spec, const struct frd_policy_type *type)
{
    const char *problem = NULL;
    if (frd_option_find(spec->program, "policy") == NULL)
        problem = "this program has none; use \"stream\"";
    else if (type->version != FRD_POLICY_VERSION)
        problem = "its version is unknown here; set it to FRD_POLICY_VERSION, and build it again";
    else if (type->name == NULL || type->hear == NULL)
        problem = "it needs a name and a `hear` function";

    if (problem != NULL) {
        frd_error_set(&spec->error, FRD_INVALID, "policy: %s", problem);
        return FRD_INVALID;
    }
    spec->lookahead.policy = type;
    return FRD_OK;
}

bool frd_spec_has(const struct frd_spec *spec, const char *name)
{
    const struct frd_option *const option = frd_option_find(spec->program, name);
    return option != NULL && spec->given[option - frd_options];
}
