/* The machine and the device that a result came from. Unknown is "" or FRD_UNKNOWN. */
#ifndef FRD_OS_HOST_H
#define FRD_OS_HOST_H

#include "lib/os/file.h"

enum frd_answer {
    FRD_ANSWER_UNKNOWN,
    FRD_ANSWER_NO,
    FRD_ANSWER_YES,
};

struct frd_host {
    char name[80];
    char kernel[160];
    char architecture[80];
    char cpu[128];
    uint64_t cpus;
    uint64_t memory_bytes;
    enum frd_answer is_virtual;
};

struct frd_disk {
    char filesystem[64];
    char mount_options[1024];
    char device[64];
    char model[64];
    char scheduler[64];
    uint64_t queue_size;
    uint64_t read_ahead_kb;
    enum frd_answer rotational;
};

#define FRD_DISK_UNKNOWN                                                                           \
    ((struct frd_disk){.queue_size = FRD_UNKNOWN, .read_ahead_kb = FRD_UNKNOWN})

void frd_host_describe(struct frd_host *host);

/* The most libaio reads that the whole machine allows at once, or FRD_UNKNOWN. */
uint64_t frd_host_aio_limit(void);
/* The same for this process and aio_read. */
uint64_t frd_host_posix_aio_limit(void);
void frd_disk_describe(struct frd_disk *disk, const struct frd_file *file);

#endif
