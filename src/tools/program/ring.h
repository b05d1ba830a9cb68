/* Our end of the channel to the preloaded library. */
#ifndef FRD_TOOLS_PROGRAM_RING_H
#define FRD_TOOLS_PROGRAM_RING_H

#include "lib/base/error.h"
#include "preload/channel.h"
#include "tools/common/os/ownfile.h"

struct frd_ring {
    struct frd_channel *channel;
    size_t size_bytes;
    char address[96]; /* for FRD_CHANNEL_VARIABLE */
    struct frd_own_file memory;

    /* Slots whose writers had not finished when their turn came. */
    uint32_t late_count;
    uint32_t late[FRD_RING_SLOTS];
    bool is_late[FRD_RING_SLOTS];
};

/* With zeroed room for a plan of that shape. NULL with the error set. */
struct frd_ring *frd_ring_open(struct frd_follow_shape shape, struct frd_error *error);

/* A message never comes before one whose sending had finished before its own began. */
void frd_ring_drain(struct frd_ring *ring, void (*take)(void *context, struct frd_message message),
                    void *context);

void frd_ring_close(struct frd_ring *ring);

#endif
