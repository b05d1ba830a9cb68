/*
 * Lists of buckets are most of a record, and Jansson is many times slower over them than a loop. So
 * those that are spelled as foreread writes them are lifted out of the line before it is parsed.
 */
#ifndef FRD_TOOLS_REPORT_INPUT_BUCKETS_H
#define FRD_TOOLS_REPORT_INPUT_BUCKETS_H

#include "lib/base/base.h"

/*
 * Copies `line` to `rest`, which has as much room, with each such list replaced by its place in
 * `line`, negated.
 */
void frd_buckets_lift(const char *line, char *rest);

/* Reads any "[lower bound, count]" after the "[" or ", " at `*at`, and moves on. */
bool frd_bucket_next(const char **at, uint64_t *bound_ns, uint64_t *count);

#endif
