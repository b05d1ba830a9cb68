/* What the commands that take --policy share. */
#ifndef FRD_TOOLS_COMMON_POLICY_H
#define FRD_TOOLS_COMMON_POLICY_H

#include "lib/config/options.h"

/* The library's --policy, except that it may also be the path of a shared object. */
extern const struct frd_value_type policy_value;

/* The library's "stream" program, with that --policy. */
const struct frd_program *policy_stream_program(void);

/* Lists what --set takes, for --help. */
void policy_explain(void);

#endif
