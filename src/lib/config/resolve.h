/* From what was asked for to what will run, as far as the options alone can tell. */
#ifndef FRD_CONFIG_RESOLVE_H
#define FRD_CONFIG_RESOLVE_H

#include "lib/config/server.h"
#include "lib/config/spec.h"
#include "lib/sim/device.h"

/* What the options' texts come to. */
struct frd_choices {
    const struct frd_backend *backend;      /* the one that runs: prefetch threads have their own */
    const struct frd_pattern_type *pattern; /* NULL if a workload supplies the reads */
    double parameters[FRD_PATTERN_PARAMETERS];
    struct frd_device_model device;
    struct frd_server_limits server;
    uint32_t settings[FRD_SETTING_LIMIT]; /* in the order of frd_setting_at */
    struct frd_async_threshold async_threshold;
};

/*
 * Makes a copy of a spec into the effective one. It refuses options that cannot go together, and
 * fills in those that others imply.
 */
bool frd_spec_resolve(struct frd_spec *spec, struct frd_choices *chosen, struct frd_error *error);

#endif
