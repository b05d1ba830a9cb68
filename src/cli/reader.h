/* The body of every program that reads: arguments to spec, spec to result, result to text. */
#ifndef FRD_CLI_READER_H
#define FRD_CLI_READER_H

#include "cli/args.h"
#include "lib/run/result.h"

struct reader {
    enum frd_program program;
    const char *usage;
    const char *operands[5]; /* the options that the operands set, in order, up to a NULL */
    const char *about;
    const char *examples;

    /* The rest may be NULL. */
    void (*explain)(void);    /* adds to --help */
    const struct flag *flags; /* the command's own, up to one with no name */
    /* Stands in for frd_spec_set, and hears of the command's own flags too. */
    enum frd_status (*set)(struct frd_spec *spec, const char *name, const char *value);
    /* Once the arguments are read: gives the spec its workload, or sets its error. */
    void (*load)(struct frd_spec *spec, const struct frd_watch *watch);
    /* Stands in for frd_run_watched. */
    struct frd_result *(*run)(const struct frd_spec *spec, const struct frd_watch *watch);
    void (*print)(const struct frd_result *result); /* more summary lines, or a dry run */
};

int reader_main(const struct reader *reader, int argc, char **argv);

#endif
