/* A recorded hint or piece of advice, given again with the same call. */
#ifndef FRD_TOOLS_REPLAY_OS_ADVICE_H
#define FRD_TOOLS_REPLAY_OS_ADVICE_H

#include "lib/os/mapping.h"
#include "tools/common/trace/entry.h"

/*
 * `op` is no read, and the region lies within the file. Only madvise needs the mapping. Returns 0
 * or an errno, which is ENOTSUP for advice that the system lacks.
 */
int frd_advice_give(enum frd_op op, const struct frd_file *file, const struct frd_mapping *mapping,
                    struct frd_region region);

#endif
