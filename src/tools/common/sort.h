/* POSIX's qsort_r. macOS and FreeBSD 13 have an older one, with its arguments in another order. */
#ifndef FRD_TOOLS_COMMON_SORT_H
#define FRD_TOOLS_COMMON_SORT_H

#include <stddef.h>

typedef int frd_order(const void *left, const void *right, void *context);

void frd_sort(void *items, size_t count, size_t item_bytes, frd_order *order, void *context);

#endif
