/* An experiment as text, as JSON, and as a record for each run. */
#ifndef FRD_TOOLS_PROGRAM_WHATIF_PRINT_H
#define FRD_TOOLS_PROGRAM_WHATIF_PRINT_H

#include "tools/program/whatif/answer.h"

/* As a shell would take it, cut short if it is very long. */
struct whatif_command_line {
    char text[FRD_PATH_BYTES];
};

struct whatif_command_line whatif_command_line(const struct frd_whatif *whatif);

void whatif_announce(const struct frd_whatif *whatif);
void whatif_print_text(const struct frd_whatif *whatif, const struct frd_whatif_answer *answer);

void whatif_print_json(const struct frd_whatif *whatif, const struct frd_whatif_answer *answer);
void whatif_save_run(struct frd_whatif *whatif, const struct frd_arm *arm,
                     const struct frd_prefetching *run, double resident);

#endif
