#include "tools/report/input/json_path.h"

#include <math.h>
#include <string.h>

const json_t *frd_member_at(const json_t *json, const char *path)
{
    for (const char *dot; json != NULL && (dot = strchr(path, '.')) != NULL; path = dot + 1) {
        char name[64] = {0};
        memcpy(name, path, frd_min((size_t)(dot - path), sizeof name - 1));
        json = json_object_get(json, name);
    }
    return json_object_get(json, path);
}

double frd_number_at(const json_t *json, const char *path, struct frd_error *error)
{
    const json_t *const member = frd_member_at(json, path);
    const double number = json_number_value(member);
    if (json_is_number(member) && number >= 0 && number <= 0x1p64)
        return number;

    const char *const dot = strrchr(path, '.');
    if (member != NULL && !json_is_null(member))
        frd_error_set(error, FRD_INVALID, "%s is neither null nor a count",
                      dot != NULL ? dot + 1 : path);
    return NAN;
}
