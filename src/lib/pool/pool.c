#include "lib/pool/pool.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/assert.h"
#include "lib/base/random.h"
#include "lib/os/process.h"

/* How many passes of the hand a much-used block survives. PostgreSQL's figure. */
enum {
    USAGE_LIMIT = 5
};

bool frd_pool_open(struct frd_pool *pool, struct frd_pool_config config, struct frd_error *error)
{
    const uint64_t buckets = frd_power_of_two_from(2 * (uint64_t)config.frames);
    *pool = (struct frd_pool){
        .frames = frd_allocate(config.frames, sizeof pool->frames[0], error),
        .frame_count = config.frames,
        .buckets = frd_allocate(buckets, sizeof pool->buckets[0], error),
        .bucket_mask = buckets - 1,
        .page_bytes = config.page_bytes,
        .is_shared = config.is_shared,
    };
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->landed, NULL);
    if (pool->frames == NULL || pool->buckets == NULL)
        return false;

    memset(pool->buckets, 0xff, buckets * sizeof pool->buckets[0]); /* FRD_NO_FRAME */
    if (config.page_bytes > 0)
        pool->pages = frd_map_buffers(pool->page_bytes * config.frames, error);
    return config.page_bytes == 0 || pool->pages != NULL;
}

uint64_t frd_pool_close(struct frd_pool *pool)
{
    uint64_t pins = 0;
    for (uint32_t frame = 0; pool->frames != NULL && frame < pool->frame_count; frame++)
        pins += pool->frames[frame].pins;

    /* A pin that is left belongs to a read that could not be reaped, and may yet land. */
    if (pins == 0)
        frd_unmap_buffers(pool->pages, pool->page_bytes * pool->frame_count);
    pthread_cond_destroy(&pool->landed);
    pthread_mutex_destroy(&pool->lock);
    free(pool->buckets);
    free(pool->frames);
    return pins;
}

void frd_pool_lock(struct frd_pool *pool)
{
    if (pool->is_shared)
        pthread_mutex_lock(&pool->lock);
}

void frd_pool_unlock(struct frd_pool *pool)
{
    if (pool->is_shared)
        pthread_mutex_unlock(&pool->lock);
}

static uint32_t *bucket_of(const struct frd_pool *pool, struct frd_extent block)
{
    const uint64_t key = (block.offset + block.file + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return &pool->buckets[frd_hash(key) & pool->bucket_mask];
}

static bool is_same(struct frd_extent a, struct frd_extent b)
{
    return a.offset == b.offset && a.length == b.length && a.file == b.file;
}

uint32_t frd_pool_find(const struct frd_pool *pool, struct frd_extent block)
{
    uint32_t frame = *bucket_of(pool, block);
    while (frame != FRD_NO_FRAME && !is_same(pool->frames[frame].block, block))
        frame = pool->frames[frame].next;
    return frame;
}

/* Finds a frame to evict. Pins are capped, so there is always one. */
static uint32_t sweep(struct frd_pool *pool)
{
    for (uint64_t steps = 0;; steps++) {
        FRD_ASSERT(steps <= (uint64_t)(USAGE_LIMIT + 1) * pool->frame_count);

        const uint32_t frame = pool->hand;
        pool->hand = frame + 1 == pool->frame_count ? 0 : frame + 1;
        if (pool->frames[frame].pins > 0)
            continue;
        if (pool->frames[frame].usage == 0)
            return frame;
        pool->frames[frame].usage--;
    }
}

static uint32_t replace(struct frd_pool *pool, struct frd_extent block)
{
    const uint32_t frame = sweep(pool);
    struct frd_frame *const victim = &pool->frames[frame];

    FRD_ASSERT(victim->state != FRD_FRAME_IN_FLIGHT); /* a read pins its frames */
    if (victim->block.length > 0) {
        uint32_t *link = bucket_of(pool, victim->block);
        while (*link != frame)
            link = &pool->frames[*link].next;
        *link = victim->next;
    }
    uint32_t *const bucket = bucket_of(pool, block);
    *victim = (struct frd_frame){.block = block, .next = *bucket, .state = FRD_FRAME_ABSENT};
    *bucket = frame;
    return frame;
}

uint32_t frd_pool_pin(struct frd_pool *pool, struct frd_extent block)
{
    FRD_ASSERT(block.length > 0 && (pool->pages == NULL || block.length <= pool->page_bytes));
    uint32_t frame = frd_pool_find(pool, block);
    if (frame == FRD_NO_FRAME)
        frame = replace(pool, block);
    pool->frames[frame].pins++;
    pool->frames[frame].usage += pool->frames[frame].usage < USAGE_LIMIT;
    return frame;
}

void frd_pool_unpin(struct frd_pool *pool, uint32_t frame)
{
    FRD_ASSERT(frame < pool->frame_count && pool->frames[frame].pins > 0);
    pool->frames[frame].pins--;
}

void frd_pool_sleep(struct frd_pool *pool)
{
    FRD_ASSERT(pool->is_shared);
    pthread_cond_wait(&pool->landed, &pool->lock);
}

void frd_pool_wake(struct frd_pool *pool)
{
    if (pool->is_shared)
        pthread_cond_broadcast(&pool->landed);
}
