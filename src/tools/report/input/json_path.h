/* A record's members, by paths such as "totals.bytes". */
#ifndef FRD_TOOLS_REPORT_INPUT_JSON_PATH_H
#define FRD_TOOLS_REPORT_INPUT_JSON_PATH_H

#include <jansson.h>

#include "lib/base/error.h"

/* NULL if it is missing. */
const json_t *frd_member_at(const json_t *json, const char *path);

/* NAN if it is missing or null. Anything else but a count is an error. */
double frd_number_at(const json_t *json, const char *path, struct frd_error *error);

#endif
