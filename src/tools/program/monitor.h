/*
 * Runs a command with our library preloaded, and tells what it does with files as it goes:
 *
 *     the library's messages (ring.c)  --+
 *                                      +--> in order of time --> addresses become file offsets
 *     the kernel's (os/sampler.h)    --+
 */
#ifndef FRD_TOOLS_PROGRAM_MONITOR_H
#define FRD_TOOLS_PROGRAM_MONITOR_H

#include "tools/program/files.h"
#include "tools/program/os/launch.h"
#include "tools/program/ring.h"

/* What went by, besides the messages that were passed on. */
struct frd_sightings {
    int sampling_cause; /* the errno if the kernel would not sample faults; the next three are 0 */
    uint64_t major_faults;
    uint64_t programs; /* that were started, with our library or without */
    bool has_queue;    /* of io_uring or libaio */
    uint64_t lost_samples;
};

/* The caller sets those above `sightings`. */
struct frd_monitor {
    const char *library;
    struct frd_ring *ring;
    struct frd_used_files *files;
    bool samples_faults;
    uint64_t busy_nap_ns; /* between looks, while messages keep coming */
    /*
     * Takes each READ, FADVISE, MADVISE, FAULT and HINT. All but the last have an offset and a
     * length in a file, whose number is that in `files`. Faults on code are left out.
     */
    void (*take)(void *context, const struct frd_message *message);
    void (*pause)(void *context); /* after each batch of those; may be NULL */
    void *context;

    struct frd_sightings sightings;
    struct frd_ending ending;
};

/* Fails if the command did not start, or memory ran out. */
bool frd_monitor_run(struct frd_monitor *monitor, const struct frd_command *command,
                     struct frd_error *error);

#endif
