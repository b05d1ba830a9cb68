#include "lib/backend/backend.h"

/* A backend that was not built keeps its row, so that asking for it gets a useful answer. */
#ifndef FRD_HAVE_LIBURING
const struct frd_backend frd_backend_io_uring = {.name = "io_uring", .missing_library = "liburing"};
#endif
#ifndef FRD_HAVE_LIBAIO
const struct frd_backend frd_backend_libaio = {.name = "libaio", .missing_library = "libaio"};
#endif

/* clang-format off */
const struct frd_backend *const frd_backends[] = {
    &frd_backend_fadvise,
    &frd_backend_pread,
    &frd_backend_direct,
    &frd_backend_io_uring,
    &frd_backend_libaio,
    &frd_backend_workers,
    &frd_backend_null,
    &frd_backend_sim,
    NULL,
};
/* clang-format on */
