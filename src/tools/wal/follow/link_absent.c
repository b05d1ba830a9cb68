/* Stands in for link.c in a build without libpq, where no link ever opens. */
#include "tools/wal/follow/link.h"

#include "lib/os/system.h"

struct frd_link *frd_link_open(const char *conninfo, struct frd_error *error)
{
    (void)conninfo;
    frd_error_set(error, FRD_IMPOSSIBLE,
                  "this build has no libpq; install " FRD_LIBPQ_PACKAGE " and run make");
    return NULL;
}

const struct frd_link_status *frd_link_poll(struct frd_link *link, const struct frd_server *server,
                                            bool ask)
{
    (void)link, (void)server, (void)ask;
    return NULL;
}

void frd_link_close(struct frd_link *link)
{
    (void)link;
}
