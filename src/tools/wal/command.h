/* The subcommands of `foreread wal`, and what they share. */
#ifndef FRD_TOOLS_WAL_COMMAND_H
#define FRD_TOOLS_WAL_COMMAND_H

#include "cli/args.h"
#include "tools/wal/log/reads.h"

int wal_list_main(int argc, char **argv);
int wal_replay_main(int argc, char **argv);
int wal_follow_main(int argc, char **argv);

/* A position in the WAL, as a uint64_t. */
extern const struct frd_value_type wal_lsn_value;

/* --start, --end and --wal-dir, which fill a struct frd_wal_stretch. */
extern const struct frd_option wal_stretch_options[];

/* Valid until the next call. */
const char *wal_show_skips(const uint64_t skipped[FRD_WAL_WANTED]);

#endif
