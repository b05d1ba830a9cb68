/* What `foreread suite` found, and the two ways of printing it. */
#ifndef FRD_TOOLS_SUITE_COMMAND_H
#define FRD_TOOLS_SUITE_COMMAND_H

#include "tools/suite/comparison.h"

struct standings {
    struct frd_spec contenders[FRD_SIDES];
    struct frd_contest *contests;
    size_t count; /* of those that have been run */
    struct frd_error error;
};

size_t suite_count_passes(const struct standings *standings, enum frd_side side);

/* In detail, assertions that hold are shown too. */
void suite_print_text(const struct standings *standings, bool in_detail);
void suite_print_json(const struct standings *standings);

#endif
