#include "tools/common/sort.h"

#include <stdlib.h>

/* Plain qsort passes no context. */
static _Thread_local struct sorting {
    frd_order *order;
    void *context;
} current;

static int compare(const void *left, const void *right)
{
    return current.order(left, right, current.context);
}

void frd_sort(void *items, size_t count, size_t item_bytes, frd_order *order, void *context)
{
    const struct sorting outer = current;
    current = (struct sorting){order, context};
    qsort(items, count, item_bytes, compare);
    current = outer;
}
