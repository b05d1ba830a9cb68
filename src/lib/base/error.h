#ifndef FRD_BASE_ERROR_H
#define FRD_BASE_ERROR_H

#include "foreread/foreread.h"
#include "lib/base/base.h"

/* Zeroed means no error. The message names the file, the offset, the cause and the way round. */
struct frd_error {
    enum frd_status status;
    char message[FRD_PATH_BYTES + 1024];
};

/* The first error stays, because later ones are usually its consequences. */
void frd_error_set(struct frd_error *error, enum frd_status status, const char *format, ...)
    FRD_PRINTF(3, 4);

void frd_error_merge(struct frd_error *error, const struct frd_error *other);

/* For `return FRD_FAIL(...)`. A macro, so that analysers see the false. */
#define FRD_FAIL(...) (frd_error_set(__VA_ARGS__), false)

#endif
