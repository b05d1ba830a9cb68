#include "lib/sim/heap.h"

static bool precedes(const struct frd_moment *a, const struct frd_moment *b)
{
    return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->serial < b->serial;
}

void frd_heap_push(struct frd_heap *heap, struct frd_moment moment)
{
    uint32_t at = heap->count++;
    moment.serial = heap->pushes++;
    for (; at > 0 && precedes(&moment, &heap->moments[(at - 1) / 2]); at = (at - 1) / 2)
        heap->moments[at] = heap->moments[(at - 1) / 2];
    heap->moments[at] = moment;
}

struct frd_moment frd_heap_pop(struct frd_heap *heap)
{
    const struct frd_moment first = heap->moments[0];
    const struct frd_moment last = heap->moments[--heap->count];
    uint32_t at = 0;

    for (uint32_t child; (child = 2 * at + 1) < heap->count; at = child) {
        if (child + 1 < heap->count && precedes(&heap->moments[child + 1], &heap->moments[child]))
            child++;
        if (!precedes(&heap->moments[child], &last))
            break;
        heap->moments[at] = heap->moments[child];
    }
    heap->moments[at] = last;
    return first;
}
