/* The advice for PostgreSQL, as text for postgresql.conf and as members of the record. */
#ifndef FRD_TOOLS_TUNE_PRINT_ADVICE_H
#define FRD_TOOLS_TUNE_PRINT_ADVICE_H

#include "lib/base/json.h"
#include "tools/tune/advice.h"

/* Every line is a setting or a comment. */
void tune_print_advice(const struct frd_pg_question *question, const struct frd_pg_advice *advice);

void tune_write_advice(const struct frd_pg_question *question, const struct frd_pg_advice *advice,
                       struct frd_json *json);

#endif
