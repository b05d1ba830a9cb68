/* What works on this machine, found by trying it. */
#ifndef FRD_TOOLS_DOCTOR_DOCTOR_H
#define FRD_TOOLS_DOCTOR_DOCTOR_H

#include "lib/base/watch.h"
#include "lib/os/host.h"

/* In the order shown. */
enum frd_check {
    FRD_CHECK_FILE,
    FRD_CHECK_FADVISE,
    FRD_CHECK_PREAD,
    FRD_CHECK_PREAD_DIRECT,
    FRD_CHECK_THREADS,
    FRD_CHECK_WORKERS,
    FRD_CHECK_WORKERS_DIRECT,
    FRD_CHECK_LIBAIO,
    FRD_CHECK_LIBAIO_DIRECT,
    FRD_CHECK_RING,
    FRD_CHECK_RING_DIRECT,
    FRD_CHECK_ASYNC,
    FRD_CHECK_SQPOLL,
    FRD_CHECK_COOP,
    FRD_CHECK_DEFER,
    FRD_CHECK_BUFFERS,
    FRD_CHECK_FILES,
    FRD_CHECK_O_DIRECT,
    FRD_CHECK_COLD,
    FRD_CHECK_WARM,
    FRD_CHECK_RESIDENCY,
    FRD_CHECK_DEVICE_BYTES,
    FRD_CHECK_TRACING,
    FRD_CHECK_CLOCK,
    FRD_CHECK_COUNT,
};

/* Zeroed means not tried. */
struct frd_finding {
    enum frd_answer works;
    char detail[96];   /* what was measured, or "" */
    char advice[1024]; /* the cause and the remedy of any answer but yes */
};

struct frd_diagnosis {
    const char *file; /* NULL: none was named */
    struct frd_error error;
    struct frd_host host;
    struct frd_disk disk;
    struct frd_finding findings[FRD_CHECK_COUNT];
    uint64_t alignment_bytes; /* of a direct read that worked, or FRD_UNKNOWN */
    const char *tracer;
    const char *clock;
    double clock_cost_ns;
};

/* Only a bad file or a signal sets `error`: whatever does not work is a finding. */
void frd_diagnose(struct frd_diagnosis *diagnosis, const struct frd_watch *watch);

#endif
