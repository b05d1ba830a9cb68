/* Arithmetic and compiler hints that every layer uses. */
#ifndef FRD_BASE_BASE_H
#define FRD_BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FRD_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define FRD_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define FRD_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define FRD_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* For the few functions on the path of every read, where a call costs more than the body. */
#define FRD_HOT static inline __attribute__((always_inline))

#define FRD_KIB (UINT64_C(1) << 10)
#define FRD_MIB (UINT64_C(1) << 20)
#define FRD_GIB (UINT64_C(1) << 30)
#define FRD_TIB (UINT64_C(1) << 40)

#define FRD_MICROSECOND_NS UINT64_C(1000)
#define FRD_MILLISECOND_NS UINT64_C(1000000)
#define FRD_SECOND_NS UINT64_C(1000000000)
#define FRD_DAY_NS (86400 * FRD_SECOND_NS)

/* A count that was not measured. Records show it as null. Fractions use NAN. */
#define FRD_UNKNOWN UINT64_MAX

enum {
    FRD_PATH_BYTES = 4096,
    /* Two 64-byte lines, because CPUs fetch them in pairs. */
    FRD_CACHE_LINE_BYTES = 128,
};

__extension__ typedef unsigned __int128 frd_uint128;

/* One piece of one file. `file` indexes the client's table of files. */
struct frd_extent {
    uint64_t offset;
    uint32_t length;
    uint32_t file;
};

static inline uint64_t frd_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t frd_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* The sum of two counts, which is unknown if either is. */
static inline uint64_t frd_known_sum(uint64_t a, uint64_t b)
{
    return a == FRD_UNKNOWN || b == FRD_UNKNOWN ? FRD_UNKNOWN : a + b;
}

/* How far a running total has moved, which is unknown if either reading is. */
static inline uint64_t frd_known_growth(uint64_t before, uint64_t after)
{
    return before == FRD_UNKNOWN || after == FRD_UNKNOWN ? FRD_UNKNOWN
                                                         : after - frd_min(before, after);
}

static inline uint64_t frd_divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t frd_round_up(uint64_t value, uint64_t step)
{
    return frd_divide_up(value, step) * step;
}

/* The least power of two that is not below `value`. */
static inline uint64_t frd_power_of_two_from(uint64_t value)
{
    return value <= 1 ? 1 : UINT64_C(2) << (63 - __builtin_clzll(value - 1));
}

static inline uint64_t frd_saturating_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

#endif
