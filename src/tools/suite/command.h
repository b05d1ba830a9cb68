/* What `foreread suite` found, and the two ways of printing it. */
#ifndef FRD_TOOLS_SUITE_COMMAND_H
#define FRD_TOOLS_SUITE_COMMAND_H

#include "tools/suite/comparison.h"

struct suite_results {
    struct frd_spec candidates[FRD_SIDES];
    struct frd_comparison *comparisons;
    size_t count; /* of those that have been run */
    struct frd_error error;
};

size_t suite_count_passes(const struct suite_results *suite_results, enum frd_side side);

/* In detail, assertions that hold are shown too. */
void suite_print_text(const struct suite_results *suite_results, bool in_detail);
void suite_print_json(const struct suite_results *suite_results);

#endif
