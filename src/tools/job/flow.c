#include "tools/job/flow.h"

#include <sched.h>

static bool is_ahead(const struct frd_flow_member *member)
{
    return (frd_uint128)member->reads * member->flow->weight >
           (frd_uint128)member->weight * member->flow->reads;
}

static bool may_wait(const struct frd_stream *stream)
{
    return !frd_watch_stopped(stream->watch) &&
           frd_clock_now_ns(&stream->io.stats.clock) < stream->arrivals.horizon_ns;
}

static void take(struct frd_consumer *consumer, const uint8_t *data, uint32_t length)
{
    struct frd_flow_member *const member = (struct frd_flow_member *)consumer;

    if (member->next->take != NULL)
        member->next->take(member->next, data, length);
    member->reads++;
    member->flow->reads++;
    while (is_ahead(member) && may_wait(member->stream))
        sched_yield();
}

void frd_flow_join(struct frd_flow_member *member, struct frd_flow *flow, uint64_t weight,
                   struct frd_stream *stream)
{
    *member = (struct frd_flow_member){{take}, stream->consumer, stream, flow, weight, 0};
    stream->consumer = &member->consumer;
    flow->weight += weight;
}

void frd_flow_leave(struct frd_flow_member *member)
{
    if (member->flow == NULL)
        return;
    member->flow->weight -= member->weight;
    member->flow->reads -= member->reads;
}
