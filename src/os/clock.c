#include "os/clock.h"

#include <string.h>
#include <time.h>

#include "os/sysfs.h"

/* The kernel's name for the counter that frd_cycles reads. */
#if defined(__x86_64__)
#define COUNTER_NAME "tsc"
#elif defined(__aarch64__)
#define COUNTER_NAME "arch_sys_counter"
#else
#define COUNTER_NAME "none"
#endif

/* Each end is good to about 30 ns, which makes the rate good to about 0.01%. */
#define CALIBRATION_NS (500 * FRD_MICROSECOND_NS)

struct instant {
    uint64_t cycles;
    uint64_t ns;
};

uint64_t frd_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * FRD_SECOND_NS + (uint64_t)now.tv_nsec;
}

void frd_sleep_ns(uint64_t duration_ns)
{
    const struct timespec duration = {.tv_sec = (time_t)(duration_ns / FRD_SECOND_NS),
                                      .tv_nsec = (long)(duration_ns % FRD_SECOND_NS)};
    nanosleep(&duration, NULL);
}

/* Both clocks at once: the tightest of several tries, since an interrupt can split any one. */
static struct instant read_both(void)
{
    struct instant best = {0};
    uint64_t best_gap = UINT64_MAX;

    for (int attempt = 0; attempt < 16; attempt++) {
        const uint64_t before = frd_cycles();
        const uint64_t ns = frd_monotonic_ns();
        const uint64_t gap = frd_cycles() - before;
        if (gap < best_gap) {
            best_gap = gap;
            best = (struct instant){before + gap / 2, ns};
        }
    }
    return best;
}

/* The kernel drops a counter that drifts or differs between CPUs, so its choice is our test. */
static bool kernel_trusts_counter(void)
{
    char source[32];
    return frd_sysfs_line("/sys/devices/system/clocksource/clocksource0", "current_clocksource",
                          source, sizeof source) &&
           strcmp(source, COUNTER_NAME) == 0;
}

struct frd_clock frd_clock_best(void)
{
    const struct frd_clock monotonic = {.kind = FRD_CLOCK_MONOTONIC};
    if (!kernel_trusts_counter())
        return monotonic;

    const struct instant first = read_both();
    frd_sleep_ns(CALIBRATION_NS);
    const struct instant last = read_both();
    if (last.cycles <= first.cycles || last.ns - first.ns < CALIBRATION_NS)
        return monotonic;

    const frd_uint128 span_q32 = (frd_uint128)(last.ns - first.ns) << 32;
    return (struct frd_clock){
        .kind = FRD_CLOCK_CYCLES,
        .ns_per_cycle_q32 = (uint64_t)(span_q32 / (last.cycles - first.cycles)),
    };
}

const char *frd_clock_name(const struct frd_clock *clock)
{
    static const char *const names[] = {
        [FRD_CLOCK_CYCLES] = COUNTER_NAME,
        [FRD_CLOCK_MONOTONIC] = "monotonic",
        [FRD_CLOCK_VIRTUAL] = "virtual",
    };
    return names[clock->kind];
}
