#include "lib/config/labels.h"

#include <string.h>

#include "lib/base/units.h"

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

bool frd_labels_add(struct frd_labels *labels, const char *text, struct frd_error *error)
{
    const size_t name_length = strcspn(text, "=");
    if (name_length == 0 || text[name_length] == '\0')
        return FRD_FAIL(error, FRD_INVALID, "label: cannot read '%.64s'; write NAME=VALUE", text);

    struct frd_labels kept = {0};
    size_t used = 0;
    for (const char *name = labels->text, *end; *name != '\0'; name = end) {
        end = after(after(name));
        if (strlen(name) != name_length || memcmp(name, text, name_length) != 0) {
            memcpy(kept.text + used, name, (size_t)(end - name));
            used += (size_t)(end - name);
        }
    }
    if (used + strlen(text) + 2 > sizeof kept.text)
        return FRD_FAIL(error, FRD_INVALID, "label: too long; the limit is %s for all together",
                        frd_show_bytes(sizeof kept.text).text);

    memcpy(kept.text + used, text, strlen(text) + 1);
    kept.text[used + name_length] = '\0';
    *labels = kept;
    return true;
}

void frd_labels_write(const struct frd_labels *labels, struct frd_json *json)
{
    frd_json_open(json, "labels", '{');
    for (const char *name = labels->text; *name != '\0'; name = after(after(name)))
        frd_json_string(json, name, after(name));
    frd_json_close(json, '}');
}
