/* What `foreread doctor` finds. doctor_try.c fills it in, and doctor_print.c shows it. */
#ifndef FRD_CMD_FOREREAD_DOCTOR_H
#define FRD_CMD_FOREREAD_DOCTOR_H

#include "base/watch.h"
#include "os/host.h"

/* In the order shown. */
enum check {
    CHECK_FILE,
    CHECK_FADVISE,
    CHECK_PREAD,
    CHECK_PREAD_DIRECT,
    CHECK_THREADS,
    CHECK_WORKERS,
    CHECK_WORKERS_DIRECT,
    CHECK_LIBAIO,
    CHECK_LIBAIO_DIRECT,
    CHECK_RING,
    CHECK_RING_DIRECT,
    CHECK_ASYNC,
    CHECK_SQPOLL,
    CHECK_COOP,
    CHECK_DEFER,
    CHECK_BUFFERS,
    CHECK_FILES,
    CHECK_O_DIRECT,
    CHECK_COLD,
    CHECK_WARM,
    CHECK_RESIDENCY,
    CHECK_DEVICE_BYTES,
    CHECK_TRACING,
    CHECK_CLOCK,
    CHECK_COUNT,
};

/* Zeroed means not tried. */
struct finding {
    enum frd_answer works;
    char detail[96];   /* what was measured, or "" */
    char advice[1024]; /* the cause and the remedy of any answer but yes */
};

struct diagnosis {
    const char *file; /* NULL: none was named */
    struct frd_error error;
    struct frd_host host;
    struct frd_disk disk;
    struct finding findings[CHECK_COUNT];
    uint64_t alignment_bytes; /* of a direct read that worked, or FRD_UNKNOWN */
    const char *tracer;
    const char *clock;
    double clock_cost_ns;
};

/* Only a bad file or a signal sets `error`: whatever does not work is a finding. */
void doctor_try(struct diagnosis *diagnosis, const struct frd_watch *watch);

void doctor_print_text(const struct diagnosis *diagnosis);
void doctor_print_json(const struct diagnosis *diagnosis);

#endif
