/* Names and values as a command line spells them, and as a record does. */
#ifndef FRD_TOOLS_REPORT_RESULTS_SPELLING_H
#define FRD_TOOLS_REPORT_RESULTS_SPELLING_H

#include "lib/base/base.h"

/* block-size is block_size, and work-time is work_time_ns. */
bool frd_same_name(const char *a, const char *b);

/* 8K is 8192, backward is -1, and on is true. The parameter's name says what 1k or 1m is. */
bool frd_same_value(const char *name, const char *a, const char *b);

/* NAN unless it is a number, a size or a time. */
double frd_spelled_number(const char *name, const char *text);

/* As strcmp: numbers by size, and then words, with lab2 before lab10. */
int frd_value_order(const char *name, const char *a, const char *b);

#endif
