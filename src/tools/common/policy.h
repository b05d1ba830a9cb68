/* What the commands that take --policy share. */
#ifndef FRD_TOOLS_COMMON_POLICY_H
#define FRD_TOOLS_COMMON_POLICY_H

#include "lib/config/spec.h"

/* frd_spec_set, but a policy may also be the path of a shared object. */
enum frd_status policy_spec_set(struct frd_spec *spec, const char *name, const char *value);

/* Lists what --set takes, for --help. */
void policy_explain(void);

#endif
