/* The syntax of strace's output. Everything here works in place, on the line that it is given. */
#ifndef FRD_TOOLS_COMMON_TRACE_STRACE_LINE_H
#define FRD_TOOLS_COMMON_TRACE_STRACE_LINE_H

#include "lib/base/base.h"

enum frd_strace_kind {
    FRD_STRACE_CALL,       /* read(3, "", 8) = 0 */
    FRD_STRACE_UNFINISHED, /* read(3,  <unfinished ...> */
    FRD_STRACE_RESUMED,    /* <... read resumed>"", 8) = 0 */
    FRD_STRACE_EXIT,       /* +++ exited with 0 +++ */
    FRD_STRACE_REMARK,     /* a signal, a stack, a dump, a summary or a message of strace's own */
    FRD_STRACE_UNKNOWN,
};

enum frd_strace_clock {
    FRD_STRACE_UNTIMED,
    FRD_STRACE_TIME_OF_DAY, /* -t, -tt */
    FRD_STRACE_EPOCH,       /* -ttt */
    FRD_STRACE_RELATIVE,    /* -r */
};

enum {
    FRD_STRACE_ARGUMENTS = 6,
};

struct frd_strace_line {
    enum frd_strace_kind kind;
    uint32_t pid; /* 0 if it has none */
    enum frd_strace_clock clock;
    uint64_t time_ns;
    char name[32]; /* of the call */
    char *rest;    /* from the first argument on, or from where it resumed */
};

struct frd_strace_line frd_strace_line(char *text);

/* Where "strace: Process 7 attached" has broken into a call; or NULL. */
char *frd_strace_interruption(char *text);

struct frd_strace_call {
    char *arguments[FRD_STRACE_ARGUMENTS]; /* "" past the last */
    char *result;
};

/* Returns false if the call has no end. */
bool frd_strace_split(char *rest, struct frd_strace_call *call);

/* The text of a quoted argument. NULL if it is something else, or was cut short. */
char *frd_strace_string(char *argument);

struct frd_strace_descriptor {
    bool is_valid;
    uint32_t number;
    const char *name; /* what -y adds, or NULL */
};

struct frd_strace_descriptor frd_strace_descriptor(char *argument);

/* Whether flags hold one, by its name or, as -X raw prints them, by its bit. */
bool frd_strace_has_flag(const char *flags, const char *name, uint64_t bit);

/* Whether an argument is this constant, by its name or by its value. */
bool frd_strace_is_constant(const char *text, const char *name, uint64_t value);

#endif
