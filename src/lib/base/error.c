#include "lib/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void frd_error_set(struct frd_error *error, enum frd_status status, const char *format, ...)
{
    if (error->status != FRD_OK)
        return;
    error->status = status;

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void frd_error_merge(struct frd_error *error, const struct frd_error *other)
{
    if (other->status != FRD_OK)
        frd_error_set(error, other->status, "%s", other->message);
}
