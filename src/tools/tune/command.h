#ifndef FRD_TOOLS_TUNE_COMMAND_H
#define FRD_TOOLS_TUNE_COMMAND_H

#include "tools/tune/tune.h"

/* What the user named. */
struct tune_subject {
    const char *path; /* NULL for the simulator */
    bool is_directory;
};

/* A setting of PostgreSQL's, and what speaks for it. The value is "" where nothing does. */
struct tune_advice {
    const char *name;
    char value[32];
    char evidence[256];
};

enum {
    TUNE_ADVICE_COUNT = 3
};

void tune_advise(const struct frd_tuning *tuning, struct tune_advice advice[TUNE_ADVICE_COUNT]);

double tune_mib_per_second(const struct frd_tuning *tuning, const struct frd_candidate *candidate);

void tune_print_text(const struct frd_tuning *tuning, struct tune_subject subject);
void tune_print_json(const struct frd_tuning *tuning, struct tune_subject subject);

#endif
