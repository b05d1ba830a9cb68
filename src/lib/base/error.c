#include "lib/base/error.h"

#include <stdarg.h>
#include <stdio.h>

FRD_PRINTF(4, 0)
static void set_first(struct frd_error *error, enum frd_status status, enum frd_error_code code,
                      const char *format, va_list arguments)
{
    if (error->status != FRD_OK)
        return;
    error->status = status;
    error->code = code;
    vsnprintf(error->message, sizeof error->message, format, arguments);
}

void frd_error_set(struct frd_error *error, enum frd_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_first(error, status, FRD_ERROR_OTHER, format, arguments);
    va_end(arguments);
}

void frd_error_set_coded(struct frd_error *error, enum frd_status status, enum frd_error_code code,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_first(error, status, code, format, arguments);
    va_end(arguments);
}

void frd_error_merge(struct frd_error *error, const struct frd_error *other)
{
    if (error->status == FRD_OK && other->status != FRD_OK)
        *error = *other;
}
