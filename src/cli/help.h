/* The text of --help. */
#ifndef FRD_CLI_HELP_H
#define FRD_CLI_HELP_H

#include "cli/args.h"

/* `options` are all those that the command line takes. They are shown by group. */
void help_print(const struct command *command, const struct frd_option *options, size_t count);

#endif
