/* Asks the server for its replay position through libpq, reconnecting as needed. Nothing waits. */
#ifndef FRD_TOOLS_WAL_FOLLOW_LINK_H
#define FRD_TOOLS_WAL_FOLLOW_LINK_H

#include "lib/base/error.h"
#include "tools/wal/follow/server.h"

enum frd_link_state {
    FRD_LINK_CONNECTING, /* the first attempt has not ended */
    FRD_LINK_DOWN,
    FRD_LINK_WRONG_SERVER, /* a server answered, but not the data directory's */
    FRD_LINK_UP,
};

struct frd_link_status {
    enum frd_link_state state;
    uint64_t replay_lsn; /* when up; FRD_UNKNOWN if the server is not in recovery */
    char reason[512];    /* when down, or the wrong server */
};

struct frd_link;

/*
 * `conninfo` may be NULL. The error is FRD_IMPOSSIBLE without libpq, and FRD_INVALID if `conninfo`
 * is malformed.
 */
struct frd_link *frd_link_open(const char *conninfo, struct frd_error *error);

/* Takes the next step. If `ask`, and no query is in flight, it asks for the position again. */
const struct frd_link_status *frd_link_poll(struct frd_link *link, const struct frd_server *server,
                                            bool ask);

void frd_link_close(struct frd_link *link);

#endif
