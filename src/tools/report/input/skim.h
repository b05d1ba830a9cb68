/*
 * A short cut for big files. Jansson reads about 35 MB a second, and most of a record either
 * repeats an earlier one or is not needed. Skimming checks a line's grammar and splits it in two.
 */
#ifndef FRD_TOOLS_REPORT_INPUT_SKIM_H
#define FRD_TOOLS_REPORT_INPUT_SKIM_H

#include "lib/base/base.h"

/* Each text needs room for the line and one byte more. */
struct frd_skim {
    char *setup; /* not JSON, but equal only for records with the same status and setup */
    char *run;   /* the record with just what json_record.c reads of each run */
    size_t setup_length;
    size_t run_length;
};

/* A NUL follows the line. False if it is broken or merely unusual: Jansson must then read it all.
 */
bool frd_skim(struct frd_skim *skim, const char *line, size_t length);

#endif
