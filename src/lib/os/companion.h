/*
 * A child process that works beside a measurement, so that the kernel charges its CPU time and its
 * I/O apart from ours. It ends when we do, however we end.
 */
#ifndef FRD_OS_COMPANION_H
#define FRD_OS_COMPANION_H

#include "lib/os/file.h"

struct frd_companion;

/* What the child has to work with. */
struct frd_companion_side {
    struct frd_file file;
    uint8_t *buffer; /* page-aligned, and faulted in */
    uint64_t begin_ns;
    const _Atomic uint64_t *end_ns; /* UINT64_MAX until the parent knows it */
    pid_t parent;
};

struct frd_companion_task {
    const char *name; /* for messages */
    /*
     * Runs in the child. The caller may have had threads, whose locks stay locked there, so it must
     * not allocate or use stdio.
     */
    void (*work)(const struct frd_companion_side *side, void *state);
    void *state; /* copied to the child at the opening, and back at the closing */
    size_t state_bytes;
    size_t buffer_bytes;
    int fd; /* the only one of our descriptors that the child keeps */
};

struct frd_companion_usage {
    uint64_t cpu_ns;
    uint64_t device_bytes; /* read; may be FRD_UNKNOWN */
};

/*
 * Returns once the child is ready, or NULL with the error set. Forking makes the next write to each
 * of our pages fault, so call this before making buffers.
 */
struct frd_companion *frd_companion_open(const struct frd_companion_task *task,
                                         struct frd_error *error);

/* Both times are by frd_monotonic_ns. Any thread may set the end, which makes no system call. */
void frd_companion_begin(struct frd_companion *companion, uint64_t begin_ns);
void frd_companion_end(struct frd_companion *companion, uint64_t end_ns);

/*
 * Waits for the child's call in progress, and reaps it. Linux then adds its device bytes to ours,
 * so take those first. Returns false if the work was never begun, or something else cut it short.
 */
bool frd_companion_close(struct frd_companion *companion, struct frd_companion_usage *usage);

/* In the child: sleeps until then. Returns false as soon as the work is to stop. */
bool frd_companion_sleep_until(const struct frd_companion_side *side, uint64_t time_ns);

#endif
