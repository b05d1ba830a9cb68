#ifndef FRD_BASE_ARRAY_H
#define FRD_BASE_ARRAY_H

#include <stdlib.h>

#include "lib/base/base.h"

/*
 * Room for one more after `count` items, in an array that has only ever grown this way. It doubles
 * at each power of two, so nobody keeps a capacity. Without memory: NULL, and the array is as it
 * was.
 */
static inline void *frd_array_grown(void *items, uint64_t count, size_t item_bytes)
{
    return (count & (count - 1)) != 0 ? items : realloc(items, frd_max(2 * count, 1) * item_bytes);
}

#endif
