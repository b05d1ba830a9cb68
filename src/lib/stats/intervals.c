#include "lib/stats/intervals.h"

#include <stdlib.h>

#include "lib/os/process.h"

struct frd_intervals *frd_intervals_new(uint64_t width_ns, struct frd_error *error)
{
    struct frd_intervals *const intervals = frd_allocate(1, sizeof *intervals, error);
    if (intervals == NULL)
        return NULL;
    pthread_mutex_init(&intervals->lock, NULL);
    intervals->width_ns = width_ns;
    return intervals;
}

void frd_intervals_free(struct frd_intervals *intervals)
{
    if (intervals != NULL)
        pthread_mutex_destroy(&intervals->lock);
    free(intervals);
}

void frd_interval_merge(struct frd_interval *into, const struct frd_interval *from)
{
    into->accesses += from->accesses;
    into->bytes += from->bytes;
    for (size_t row = 0; row < FRD_LOG2_ROWS; row++) {
        into->reads[row] += from->reads[row];
        into->responses[row] += from->responses[row];
    }
}

static void move(struct frd_intervals *intervals, uint32_t to, uint32_t from)
{
    frd_interval_merge(&intervals->each[to], &intervals->each[from]);
    intervals->each[from] = (struct frd_interval){0};
}

static void double_width(struct frd_intervals *intervals)
{
    for (uint32_t i = 1; i < intervals->count; i++)
        move(intervals, i / 2, i);
    intervals->count = (intervals->count + 1) / 2;
    intervals->width_ns *= 2;
}

/* The index of the interval that holds this time, which the table grows to include. */
static uint32_t reach(struct frd_intervals *intervals, uint64_t time_ns)
{
    while (time_ns / intervals->width_ns >= FRD_INTERVAL_LIMIT)
        double_width(intervals);

    const uint32_t index = (uint32_t)(time_ns / intervals->width_ns);
    intervals->count = (uint32_t)frd_max(intervals->count, index + 1);
    return index;
}

void frd_intervals_add(struct frd_intervals *intervals, uint64_t time_ns,
                       const struct frd_interval *figures)
{
    pthread_mutex_lock(&intervals->lock);
    frd_interval_merge(&intervals->each[reach(intervals, time_ns)], figures);
    pthread_mutex_unlock(&intervals->lock);
}

void frd_intervals_merge(struct frd_intervals *into, const struct frd_intervals *from)
{
    while (into->width_ns < from->width_ns)
        double_width(into);
    for (uint32_t i = 0; i < from->count; i++)
        frd_intervals_add(into, i * from->width_ns, &from->each[i]);
}

void frd_intervals_close(struct frd_intervals *intervals, uint64_t end_ns)
{
    const uint32_t last = reach(intervals, end_ns - (end_ns > 0));

    while (intervals->count > last + 1)
        move(intervals, last, --intervals->count);
    intervals->end_ns = end_ns;
}
