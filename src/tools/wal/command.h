/* The subcommands of `foreread wal`, and what they share. */
#ifndef FRD_TOOLS_WAL_COMMAND_H
#define FRD_TOOLS_WAL_COMMAND_H

#include "cli/args.h"
#include "tools/wal/log/reads.h"

int wal_list_main(int argc, char **argv);
int wal_replay_main(int argc, char **argv);
int wal_follow_main(int argc, char **argv);

/* --start, --end and --wal-dir, and then one with no name. */
extern const struct flag wal_stretch_flags[4];

/* False if `name` is none of those. */
bool wal_stretch_set(struct frd_wal_stretch *stretch, const char *name, const char *value,
                     struct frd_error *error);

/* Valid until the next call. */
const char *wal_show_skips(const uint64_t skipped[FRD_WAL_WANTED]);

#endif
