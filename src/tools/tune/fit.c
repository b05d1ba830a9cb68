/* Finds the simulated device that comes closest to what was measured, by running the simulator. */
#include <math.h>

#include "tools/tune/rounds.h"

enum {
    GREATEST_DISTANCE = 64,
    LEAST_POINTS = 4,
    SHAPES = 48, /* 4 latencies, 2 numbers of channels, 2 caps and 3 jitters */
    SIMULATED_ROUNDS = 30,
};

static bool counts(const struct frd_candidate *point)
{
    return point->runs > 0 && point->way.distance <= GREATEST_DISTANCE;
}

static double predict_ns(const char *device, uint32_t distance, uint32_t block_bytes)
{
    struct frd_spec spec;
    frd_spec_init(&spec, &frd_program_random_read);
    frd_spec_set(&spec, "backend", "sim");
    frd_spec_set(&spec, "device", device);
    spec.pattern.block_size = (struct frd_block_size){block_bytes, block_bytes};
    spec.lookahead.distance = distance;
    spec.pattern.count = SIMULATED_ROUNDS * frd_max(distance, 8);
    spec.run.seed = 1;
    spec.run.timing = FRD_TIMING_OFF;

    struct frd_result *const result = frd_run(&spec);
    const bool ran = result != NULL && result->error.status == FRD_OK;
    const double block_ns =
        ran ? (double)result->elapsed_ns / (double)spec.pattern.count : INFINITY;
    frd_result_free(result);
    return block_ns;
}

/* Replaces the fit if this device's throughput is nowhere as far off. */
static void consider(struct frd_fit *fit, struct frd_fit next, const struct frd_candidates *ladder,
                     uint32_t block_bytes)
{
    for (size_t i = 0; i < ladder->count && next.worst_error < fit->worst_error; i++) {
        const struct frd_candidate *const point = &ladder->each[i];
        if (counts(point))
            next.worst_error =
                fmax(next.worst_error,
                     fabs(frd_candidate_ns(point) /
                              predict_ns(next.device, point->way.distance, block_bytes) -
                          1));
    }
    if (next.worst_error < fit->worst_error)
        *fit = next;
}

struct frd_fit frd_fit_device(const struct frd_candidates *ladder, uint32_t block_bytes,
                              double bytes_per_second)
{
    static const double latency_scales[] = {1, 1.1, 1.2, 0.9};
    static const double iops_scales[] = {1, 0.9};
    static const double channel_scales[] = {4, 1};
    struct frd_fit fit = {.worst_error = INFINITY};

    size_t points = 0;
    double least_ns = INFINITY;
    for (size_t i = 0; i < ladder->count; i++) {
        points += counts(&ladder->each[i]);
        least_ns =
            fmin(least_ns, counts(&ladder->each[i]) ? frd_candidate_ns(&ladder->each[i]) : NAN);
    }
    if (points < LEAST_POINTS || ladder->each[0].runs == 0)
        return fit;

    const double most_iops = (double)FRD_SECOND_NS / least_ns;
    const double mib = ceil(fmax(bytes_per_second, most_iops * block_bytes) / (double)FRD_MIB);
    const double transfer_ns = (double)FRD_SECOND_NS * block_bytes / (mib * (double)FRD_MIB);
    const double lone_ns = frd_candidate_ns(&ladder->each[0]);

    for (size_t shape = 0; shape < SHAPES; shape++) {
        const double latency_ns = fmax(lone_ns * latency_scales[shape % 4] - transfer_ns, 0);
        struct frd_fit next = {.worst_error = 0};
        snprintf(next.device, sizeof next.device,
                 "latency=%.*fus,channels=%.0f,bandwidth=%.0fM,iops=%.0f,jitter=%g",
                 latency_ns < 20000 ? 2 : 0, latency_ns / 1000,
                 fmax(round(lone_ns / least_ns * channel_scales[shape / 4 % 2]), 1), mib,
                 ceil(most_iops * iops_scales[shape / 8 % 2]), (double)(shape >> 4) / 2);
        consider(&fit, next, ladder, block_bytes);
    }
    return fit;
}
