/* What a name stands for, found without opening anything but a block device. */
#ifndef FRD_TOOLS_COMMON_OS_SURVEY_H
#define FRD_TOOLS_COMMON_OS_SURVEY_H

#include "lib/base/base.h"

struct frd_survey {
    int cause;       /* the errno if it is missing or may not be read; otherwise 0 */
    bool is_special; /* neither a stored file nor a block device */
    uint64_t size_bytes;
    uint64_t device; /* these two tell when names stand for the same file */
    uint64_t inode;
};

struct frd_survey frd_survey_path(const char *path);

#endif
