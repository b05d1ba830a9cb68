/* The body of every program that reads: arguments to spec, spec to result, result to text. */
#ifndef FRD_CMD_READER_H
#define FRD_CMD_READER_H

#include "run/spec.h"

struct reader {
    enum frd_program program;
    const char *usage;
    const char *operands[5]; /* the options that the operands set, in order, up to a NULL */
    const char *about;
    const char *examples;

    /* Either may be NULL. The first adds to --help, and the second stands in for frd_spec_set. */
    void (*explain)(FILE *out);
    enum frd_status (*set)(struct frd_spec *spec, const char *name, const char *value);
};

int reader_main(const struct reader *reader, int argc, char **argv);

#endif
