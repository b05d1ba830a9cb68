#include "tools/common/policy.h"

#include <dlfcn.h>
#include <string.h>

#include "lib/run/plan.h"

static bool names_a_file(const char *value)
{
    const size_t length = strlen(value);
    return strchr(value, '/') != NULL || (length > 3 && strcmp(value + length - 3, ".so") == 0);
}

enum frd_status policy_spec_set(struct frd_spec *spec, const char *name, const char *value)
{
    if (strcmp(name, "policy") == 0)
        snprintf(spec->lookahead.policy_file, sizeof spec->lookahead.policy_file, "%s",
                 names_a_file(value) ? value : "");
    if (strcmp(name, "policy") != 0 || !names_a_file(value))
        return frd_spec_set(spec, name, value);

    /* Without a slash, dlopen would search the system's libraries. It stays loaded to the end. */
    char path[FRD_PATH_BYTES];
    snprintf(path, sizeof path, "%s%s", strchr(value, '/') != NULL ? "" : "./", value);
    void *const library = dlopen(path, RTLD_NOW);
    const struct frd_policy_type *const type = library ? dlsym(library, "frd_user_policy") : NULL;
    if (type != NULL)
        return frd_spec_set_policy(spec, type);

    frd_error_set(&spec->error, FRD_INVALID,
                  "policy: %s; define frd_user_policy, and build it with cc -shared -fPIC",
                  dlerror());
    return FRD_INVALID;
}

static struct frd_shown preset_of(const struct frd_policy_type *policy, size_t index)
{
    struct frd_spec spec;
    frd_spec_init(&spec, FRD_STREAM);
    spec.lookahead.policy = policy;
    frd_spec_choose(&spec, &spec.error);

    const char *const words = frd_setting_at(policy, index)->values;
    const uint32_t value = spec.chosen.settings[index];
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
