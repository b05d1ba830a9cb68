#ifndef FRD_CLI_TEXT_H
#define FRD_CLI_TEXT_H

#include "lib/run/result.h"

/* What runs, on one line. */
void text_print_setup(const struct frd_spec *spec);

void text_print_summary(const struct frd_result *result);

/* Each operation's, as DTrace's quantize() lays it out. */
void text_print_histograms(const struct frd_result *result);

#endif
