#include "tools/common/policy.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "lib/config/choices.h"

static bool names_a_file(const char *value)
{
    const size_t length = strlen(value);
    return strchr(value, '/') != NULL || (length > 3 && strcmp(value + length - 3, ".so") == 0);
}

_Static_assert(offsetof(struct frd_lookahead_spec, policy) == 0,
               "the field's address is its group's");

static bool parse_policy(const struct frd_option *option, const char *text, void *field,
                         struct frd_error *error)
{
    struct frd_lookahead_spec *const lookahead = field;

    snprintf(lookahead->policy_file, sizeof lookahead->policy_file, "%s",
             names_a_file(text) ? text : "");
    if (!names_a_file(text))
        return frd_value_policy.parse(option, text, field, error);

    /* Without a slash, dlopen would search the system's libraries. It stays loaded to the end. */
    char path[FRD_PATH_BYTES];
    snprintf(path, sizeof path, "%s%s", strchr(text, '/') != NULL ? "" : "./", text);
    void *const library = dlopen(path, RTLD_NOW);
    const struct frd_policy_type *const type = library ? dlsym(library, "frd_user_policy") : NULL;
    if (type == NULL)
        return FRD_FAIL(error, FRD_INVALID,
                        "policy: %s; define frd_user_policy, and build it with cc -shared -fPIC",
                        dlerror());
    if (!frd_policy_check(type, error))
        return false;
    lookahead->policy = type;
    return true;
}

static void write_policy(const struct frd_option *option, const void *field, struct frd_json *json,
                         const char *key)
{
    frd_value_policy.write(option, field, json, key);
}

const struct frd_value_type policy_value = {parse_policy, write_policy};

const struct frd_program *policy_stream_program(void)
{
    static const struct frd_option_change changes[] = {
        {"policy", .type = &policy_value},
        {"set", .help = "switch or tune one heuristic; repeatable; see below"},
        {0},
    };
    static struct frd_program program;

    program = frd_program_stream;
    program.changes = changes;
    return &program;
}

static struct frd_shown preset_of(const struct frd_policy_type *policy, size_t index)
{
    struct frd_spec spec;
    struct frd_choices chosen = {0};
    frd_spec_init(&spec, &frd_program_stream);
    spec.lookahead.policy = policy;
    frd_spec_choose(&spec, &chosen, &spec.error);

    const char *const words = frd_setting_at(policy, index)->values;
    const uint32_t value = chosen.settings[index];
    return words != NULL || value == 0 ? frd_choice_word(words != NULL ? words : "off", value)
                                       : frd_show_count(value);
}

void policy_explain(void)
{
    const struct frd_setting *setting;

    printf("%-21s %-4s %s\n", "Heuristics for --set:", "pg18", "pg19");
    for (size_t i = 0; (setting = frd_setting_at(&frd_policy_pg19, i)) != NULL; i++) {
        printf("  %-19s %-4s %-4s %s\n", setting->name, preset_of(&frd_policy_pg18, i).text,
               preset_of(&frd_policy_pg19, i).text, setting->help);
        if (setting->values != NULL && strcmp(setting->values, "off|on") != 0)
            printf("%32s(%s)\n", "", setting->values);
    }
    puts("The first three go with any policy. --async pg18 or pg19 sets both thresholds.\n");
}
