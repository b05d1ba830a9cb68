/* The ways to read. Adding one takes a file here and a row in table.c. */
#ifndef FRD_BACKEND_BACKEND_H
#define FRD_BACKEND_BACKEND_H

#include "lib/base/error.h"
#include "lib/os/process.h"
#include "lib/policy/policy.h"

struct frd_device_model;
struct frd_io;
struct frd_request;

enum {
    FRD_RING_LIMIT = 32768 /* the most entries that the kernel gives an io_uring */
};

enum frd_async_rule {
    FRD_ASYNC_NEVER,
    FRD_ASYNC_ALWAYS,
    FRD_ASYNC_PG18,
    FRD_ASYNC_PG19,
};

enum frd_task_work {
    FRD_TASK_WORK_NORMAL,
    FRD_TASK_WORK_COOP,
    FRD_TASK_WORK_DEFER,
};

enum frd_tristate {
    FRD_TRISTATE_AUTO, /* on, where the kernel allows it */
    FRD_TRISTATE_ON,
    FRD_TRISTATE_OFF,
};

/* What the user chose. Each backend reads the members that concern it. */
struct frd_backend_options {
    uint32_t workers;
    uint32_t threads;
    bool hint;
    bool sqpoll;
    enum frd_async_rule async;
    enum frd_task_work task_work;
    enum frd_tristate register_buffers;
    enum frd_tristate register_files;
    struct frd_cpu_list cpus;
};

/* A read gets IOSQE_ASYNC when it reaches either of these. */
struct frd_async_threshold {
    uint32_t reads_before;
    uint32_t accesses;
};

/* The same for all of a run's clients. */
struct frd_backend_config {
    const struct frd_backend_options *options;
    uint32_t clients;
    uint32_t depth;        /* the most reads that one client has outstanding */
    uint32_t buffers;      /* for each client */
    uint32_t buffer_bytes; /* holds the longest read */
    uint32_t alignment;    /* of direct reads; 0 for buffered ones */
    struct frd_async_threshold async_threshold;
    uint32_t async_every;                  /* io_uring flags every Nth read as well; 0 for none */
    const struct frd_device_model *device; /* for sim */
    uint64_t seed;
    void *shared; /* from open_shared */
};

/* Virtual time. Clients take turns, and only the one that is furthest behind runs. */
struct frd_timeline {
    void (*enter)(struct frd_io *io);
    void (*leave)(struct frd_io *io);
    void (*spend)(struct frd_io *io, uint64_t duration_ns);
    /* Lets time pass until one of the client's reads has finished, or another client wakes it. */
    void (*idle)(struct frd_io *io);
    void (*wake_others)(struct frd_io *io);
    /* Stands in for a pread. */
    void (*read_now)(struct frd_io *io, struct frd_request *request);
};

enum frd_backend_trait {
    FRD_LOOKS_AHEAD = 1 << 0,    /* a distance makes a difference */
    FRD_ASYNCHRONOUS = 1 << 1,   /* started reads hold buffers, and finish in any order */
    FRD_TAKES_DIRECT = 1 << 2,   /* it works with O_DIRECT */
    FRD_IMPLIES_DIRECT = 1 << 3, /* it always uses O_DIRECT */
    FRD_NEEDS_DIRECT = 1 << 4,   /* without O_DIRECT it is synchronous after all */
    FRD_NO_DATA = 1 << 5,        /* it never touches the file */
};

/* Only `finish` is required. */
struct frd_backend {
    const char *name;
    const char *missing_library; /* not NULL: this build lacks the backend */
    unsigned traits;
    const struct frd_timeline *timeline; /* NULL for real time */

    bool (*open_shared)(struct frd_backend_config *config, struct frd_error *error);
    void (*close_shared)(void *shared);

    /* Both run on the client's thread. `close` also follows an `open` that failed. */
    bool (*open)(struct frd_io *io);
    void (*close)(struct frd_io *io);

    /* Hints, queues or stages a read. */
    void (*start)(struct frd_io *io, struct frd_request *request);
    /* Returns once the read is done or has failed. One never started is a demand read. */
    enum frd_waited (*finish)(struct frd_io *io, struct frd_request *request);
    /* Returns once nothing is going on in the background. */
    void (*settle)(struct frd_io *io);

    /* Asynchronous backends give these two, and take the three above from async.h. */

    /* Submits staged reads from the front. Returns how many, or a negated errno. */
    int (*flush)(struct frd_io *io);
    /* Passes finished reads to frd_async_complete. Returns 0, or a negated errno. */
    int (*reap)(struct frd_io *io, bool wait);
};

extern const struct frd_backend frd_backend_fadvise;
extern const struct frd_backend frd_backend_pread;
extern const struct frd_backend frd_backend_direct;
extern const struct frd_backend frd_backend_io_uring;
extern const struct frd_backend frd_backend_libaio;
extern const struct frd_backend frd_backend_workers;
extern const struct frd_backend frd_backend_null;
extern const struct frd_backend frd_backend_sim;

/* prefetch-threads' own, and so not in the table. */
extern const struct frd_backend frd_backend_threads;

/* Ends with NULL. */
extern const struct frd_backend *const frd_backends[];

#endif
