/* Positions in the WAL, as PostgreSQL writes them: 16/B374D848. */
#ifndef FRD_TOOLS_WAL_LOG_LSN_H
#define FRD_TOOLS_WAL_LOG_LSN_H

#include "lib/base/units.h"

/* Reads one from the start of `text`, and returns what follows it, or NULL. */
const char *frd_lsn_scan(const char *text, uint64_t *lsn);

/* `name` starts the error's message. */
bool frd_lsn_parse(const char *name, const char *text, uint64_t *lsn, struct frd_error *error);

/* With eight digits after the slash, as pg_waldump has it. */
struct frd_shown frd_show_lsn(uint64_t lsn);

#endif
