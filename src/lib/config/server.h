/* --server: the limits that a PostgreSQL server puts on each backend's reading. */
#ifndef FRD_CONFIG_SERVER_H
#define FRD_CONFIG_SERVER_H

#include "lib/base/error.h"

enum {
    FRD_MOST_IO_CONCURRENCY = 1024
};

/* Zeroed, there is no server. */
struct frd_server_limits {
    uint64_t shared_buffers_bytes;
    uint32_t max_connections;
    uint32_t io_max_concurrency; /* asynchronous reads that one backend has in flight */
    uint32_t pin_limit;          /* in blocks */
};

/* "default", or settings as NAME=VALUE. */
bool frd_server_parse(const char *text, uint32_t block_bytes, struct frd_server_limits *server,
                      struct frd_error *error);

#endif
