/* The file to which --save adds the record of each run. */
#ifndef FRD_TOOLS_COMMON_RECORDS_H
#define FRD_TOOLS_COMMON_RECORDS_H

#include "lib/os/watched.h"

/* Records are added only to a file of records, so that a slip cannot damage a data file. */
bool frd_records_open(struct frd_output *records, const char *path, const struct frd_watch *watch,
                      struct frd_error *error);

/* Sets the error if any record was lost. It may be closed already. */
void frd_records_close(struct frd_output *records, struct frd_error *error);

#endif
