/* The parts that every command's JSON has in common. */
#ifndef FRD_RUN_RECORD_H
#define FRD_RUN_RECORD_H

#include <time.h>

#include "lib/base/json.h"
#include "lib/os/host.h"

/* `started` may be NULL. */
void frd_record_heading(struct frd_json *json, const char *program, const time_t *started,
                        const struct frd_error *error);
void frd_record_host(struct frd_json *json, const struct frd_host *host,
                     const struct frd_disk *disk);

#endif
