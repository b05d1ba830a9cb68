/* How much of a command's reading a recording missed, by the kernel's own counts, and why. */
#ifndef FRD_TOOLS_PROGRAM_COVERAGE_H
#define FRD_TOOLS_PROGRAM_COVERAGE_H

#include "tools/program/monitor.h"

/* Of all files, whether or not they are data. */
struct frd_seen {
    uint64_t file_bytes; /* by calls and by faults */
    uint64_t file_reads;
    uint64_t calls; /* these two are of the reads that the kernel counts as calls */
    uint64_t call_bytes;
};

struct frd_coverage {
    double unseen_share; /* NAN if the kernel's counts cannot tell */
    char doubt[700];     /* the message of `reads_unseen`; "" if nothing much was missed */
};

/* Call it while the monitor's ring is open. */
struct frd_coverage frd_coverage_of(const struct frd_monitor *monitor, struct frd_seen seen);

#endif
