/* fio's `flow`: clients that run at once share their reads out by weight. */
#ifndef FRD_TOOLS_JOB_FLOW_H
#define FRD_TOOLS_JOB_FLOW_H

#include "lib/stream/stream.h"

/* Over the members that have not left. Zeroed, it has none. */
struct frd_flow {
    _Atomic uint64_t weight;
    _Atomic uint64_t reads;
};

/* It stands before a client's consumer, and holds that up while the client is ahead. */
struct frd_flow_member {
    struct frd_consumer consumer; /* first, so that one's address is the other's */
    struct frd_consumer *next;
    const struct frd_stream *stream;
    struct frd_flow *flow;
    uint64_t weight, reads;
};

/* Before any member reads. */
void frd_flow_join(struct frd_flow_member *member, struct frd_flow *flow, uint64_t weight,
                   struct frd_stream *stream);

/* A member that is zeroed has nothing to leave. */
void frd_flow_leave(struct frd_flow_member *member);

#endif
