#include "lib/config/server.h"

#include <strings.h>

#include "lib/base/parameters.h"

enum {
    /* Places for processes other than connections, by the defaults of PostgreSQL 18 and 19. */
    OTHER_PROCESSES = 74,
    USUAL_IO_CONCURRENCY = 64,
};

enum setting {
    SHARED_BUFFERS,
    MAX_CONNECTIONS,
    IO_MAX_CONCURRENCY,
    SETTING_COUNT,
};

bool frd_server_parse(const char *text, uint32_t block_bytes, struct frd_server_limits *server,
                      struct frd_error *error)
{
    const struct frd_parameter settings[SETTING_COUNT + 1] = {
        [SHARED_BUFFERS] = {"shared_buffers",
                            "128MB",
                            {FRD_UNIT_BYTES, 1, 8 * FRD_TIB},
                            .bare_unit = block_bytes},
        [MAX_CONNECTIONS] = {"max_connections", "100", .quantity = {FRD_UNIT_COUNT, 1, 262143}},
        [IO_MAX_CONCURRENCY] = {"io_max_concurrency",
                                .quantity = {FRD_UNIT_COUNT, 1, FRD_MOST_IO_CONCURRENCY}},
    };
    double values[SETTING_COUNT];

    frd_parameters_preset(settings, values);
    if (strcasecmp(text, "default") != 0 &&
        !frd_parameters_parse(settings, "server", text, values, error))
        return false;

    const uint64_t bytes = (uint64_t)values[SHARED_BUFFERS];
    const uint32_t connections = (uint32_t)values[MAX_CONNECTIONS];
    const uint64_t pins = frd_max(bytes / block_bytes / (connections + OTHER_PROCESSES), 1);
    *server = (struct frd_server_limits){
        .shared_buffers_bytes = bytes,
        .max_connections = connections,
        .io_max_concurrency = values[IO_MAX_CONCURRENCY] > 0
                                  ? (uint32_t)values[IO_MAX_CONCURRENCY]
                                  : (uint32_t)frd_min(pins, USUAL_IO_CONCURRENCY),
        .pin_limit = (uint32_t)frd_min(pins, UINT32_MAX),
    };
    return true;
}
