/* One entry of bssplit: this percentage of the reads have this size. */
#ifndef FRD_TOOLS_JOB_JOBFILE_SHARE_H
#define FRD_TOOLS_JOB_JOBFILE_SHARE_H

#include "lib/base/base.h"

enum {
    FRD_SHARE_LIMIT = 64
};

struct frd_share {
    uint32_t bytes;
    uint32_t percent;
};

#endif
