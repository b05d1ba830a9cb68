/* Running a command once to see what it reads. */
#ifndef FRD_TOOLS_PROGRAM_RECORDING_H
#define FRD_TOOLS_PROGRAM_RECORDING_H

#include "tools/common/trace/entry.h"
#include "tools/program/coverage.h"

/* The caller sets the first four, chooses among the files, and zeroes the rest. */
struct frd_recording {
    const char *library;
    struct frd_entry_sink sink;   /* takes what is done with data files, from time 0 at the start */
    void (*flush)(void *context); /* of the sink, between batches; may be NULL */
    bool wants_every_page;        /* of a mapping, at the cost of its readahead during this run */
    struct frd_used_files files;

    uint64_t reads; /* these count what the sink took */
    uint64_t faults;
    uint64_t bytes;
    uint64_t direct_bytes;
    uint64_t own_hints;
    uint32_t threads;
    struct frd_coverage coverage;
    struct frd_ending ending;
};

/* Fails only if the command did not start, or memory ran out. Free the files either way. */
bool frd_record_command(struct frd_recording *recording, const struct frd_command *command,
                        struct frd_error *error);

/* As in "10 reads and 5 faults (60 KiB) of 2 files, by 1 thread". */
struct frd_recording_summary {
    char text[200];
};

struct frd_recording_summary frd_recording_summary(const struct frd_recording *recording);

#endif
