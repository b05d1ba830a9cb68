/* The options whose text is a small language (--pattern, --device, --server, --set). */
#ifndef FRD_CONFIG_CHOICES_H
#define FRD_CONFIG_CHOICES_H

#include "lib/config/resolve.h"

/* The part of frd_spec_resolve that reads those, and fills in the defaults that depend on them. */
bool frd_spec_choose(struct frd_spec *spec, struct frd_choices *chosen, struct frd_error *error);

/* What --set takes with a policy: the engine's settings, and then the policy's. NULL ends them. */
const struct frd_setting *frd_setting_at(const struct frd_policy_type *policy, size_t index);

/* The values of the policy's own settings. */
const uint32_t *frd_policy_settings(const struct frd_choices *chosen);

#endif
