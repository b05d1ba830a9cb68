/* What --label carries into a record. */
#ifndef FRD_CONFIG_LABELS_H
#define FRD_CONFIG_LABELS_H

#include "lib/base/error.h"
#include "lib/base/json.h"

/* Zeroed means none. */
struct frd_labels {
    char text[16 * FRD_KIB]; /* name, NUL, value, NUL, and so on, up to an empty name */
};

/* Takes NAME=VALUE. A name that is given again takes the later value, as any other option does. */
bool frd_labels_add(struct frd_labels *labels, const char *text, struct frd_error *error);

void frd_labels_write(const struct frd_labels *labels, struct frd_json *json);

#endif
