#include "tools/common/records.h"

#include <errno.h>
#include <string.h>

#include "lib/base/userfile.h"

bool frd_records_open(struct frd_output *records, const char *path, const struct frd_watch *watch,
                      struct frd_error *error)
{
    if (!frd_userfile_may_write(path, "{\"schema\""))
        return FRD_FAIL(error, FRD_INVALID,
                        "%s: exists and holds no records; name a new file for --save", path);

    const int cause = frd_output_open(records, path, FRD_OUTPUT_APPEND, watch);
    if (cause == EINTR)
        return FRD_FAIL(error, FRD_INTERRUPTED, "%s: interrupted while waiting for a reader", path);
    return cause == 0 ||
           FRD_FAIL(error, FRD_INVALID, "%s: cannot write it: %s", path, strerror(cause));
}

void frd_records_close(struct frd_output *records, struct frd_error *error)
{
    const int cause = frd_output_close(records);
    if (cause != 0)
        frd_error_set(error, cause == EINTR ? FRD_INTERRUPTED : FRD_FAILED,
                      "%s: some records could not be written: %s", records->path, strerror(cause));
}
