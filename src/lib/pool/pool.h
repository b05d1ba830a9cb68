/*
 * A buffer pool with clock-sweep eviction, shared by all clients. A pinned frame keeps its block.
 * Each client's pins are capped so that there is always a frame to evict.
 */
#ifndef FRD_POOL_POOL_H
#define FRD_POOL_POOL_H

#include <pthread.h>

#include "lib/base/error.h"

enum frd_frame_state {
    FRD_FRAME_ABSENT, /* the frame is the block's, but nobody is reading it */
    FRD_FRAME_IN_FLIGHT,
    FRD_FRAME_VALID,
};

struct frd_frame {
    struct frd_extent block; /* of length 0 in a frame never used */
    uint32_t next;           /* in the same hash bucket */
    uint32_t pins;
    uint32_t usage;
    enum frd_frame_state state;
};

#define FRD_NO_FRAME UINT32_MAX

struct frd_pool {
    struct frd_frame *frames;
    uint32_t frame_count;
    uint32_t hand;
    uint32_t *buckets;
    uint64_t bucket_mask;
    uint8_t *pages; /* NULL if no data is ever read */
    size_t page_bytes;

    bool is_shared;
    pthread_mutex_t lock;
    pthread_cond_t landed;
};

struct frd_pool_config {
    uint32_t frames;
    uint32_t page_bytes; /* 0: no pages */
    bool is_shared;
};

/* Close it whether or not it opens. Closing returns how many pins were left. */
bool frd_pool_open(struct frd_pool *pool, struct frd_pool_config config, struct frd_error *error);
uint64_t frd_pool_close(struct frd_pool *pool);

static inline uint8_t *frd_pool_page(const struct frd_pool *pool, uint32_t frame)
{
    return pool->pages != NULL ? pool->pages + frame * pool->page_bytes : NULL;
}

void frd_pool_lock(struct frd_pool *pool);
void frd_pool_unlock(struct frd_pool *pool);

/* The rest need the lock. */

/* The block's frame, or FRD_NO_FRAME. */
uint32_t frd_pool_find(const struct frd_pool *pool, struct frd_extent block);

/* Gives the block a frame if it has none. */
uint32_t frd_pool_pin(struct frd_pool *pool, struct frd_extent block);
void frd_pool_unpin(struct frd_pool *pool, uint32_t frame);

/* Sleeps until another client has called frd_pool_wake. */
void frd_pool_sleep(struct frd_pool *pool);
void frd_pool_wake(struct frd_pool *pool);

#endif
