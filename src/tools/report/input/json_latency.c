#include "tools/report/input/json_latency.h"

#include "lib/base/array.h"
#include "tools/report/input/json_path.h"

#define INDEX_MASK UINT64_C(0xfff)
#define COUNT_MASK ((UINT64_C(1) << 52) - 1)

static void add_bucket(struct frd_results *results, struct frd_bucket bucket,
                       struct frd_error *error)
{
    struct frd_bucket *const buckets =
        frd_array_grown(results->buckets, results->bucket_count, sizeof *buckets);
    if (buckets == NULL) {
        frd_error_set(error, FRD_IMPOSSIBLE, "out of memory");
        return;
    }
    results->buckets = buckets;
    buckets[results->bucket_count++] = bucket;
}

static void take_buckets(struct frd_results *results, const json_t *pairs, struct frd_error *error)
{
    for (size_t i = 0; i < json_array_size(pairs) && error->status == FRD_OK; i++) {
        const json_t *const bound = json_array_get(json_array_get(pairs, i), 0);
        const json_t *const count = json_array_get(json_array_get(pairs, i), 1);
        const double bound_ns = json_is_number(bound) ? json_number_value(bound) : -1;
        const double counted = json_is_number(count) ? json_number_value(count) : -1;
        if (bound_ns < 0 || bound_ns >= 0x1p64 || counted < 0 || counted > (double)COUNT_MASK) {
            frd_error_set(error, FRD_INVALID, "a bucket is not [lower bound, count]");
            return;
        }
        if (counted >= 1)
            add_bucket(results,
                       (struct frd_bucket){frd_bucket_of((uint64_t)bound_ns) & INDEX_MASK,
                                           (uint64_t)counted & COUNT_MASK},
                       error);
    }
}

static uint64_t bound_at(const json_t *histogram, const char *name, uint64_t otherwise,
                         struct frd_error *error)
{
    const double bound_ns = frd_number_at(histogram, name, error);
    return bound_ns < 0x1p64 ? (uint64_t)bound_ns : otherwise;
}

static struct frd_latencies take_histogram(struct frd_results *results, const json_t *histogram,
                                           struct frd_error *error)
{
    const json_t *const fine = json_object_get(histogram, "fine_buckets");
    struct frd_latencies latencies = {
        .buckets.first = results->bucket_count,
        .min_ns = bound_at(histogram, "min_ns", 0, error),
        .max_ns = bound_at(histogram, "max_ns", UINT64_MAX, error),
        .is_fine = json_is_array(fine),
    };
    take_buckets(results, latencies.is_fine ? fine : json_object_get(histogram, "buckets"), error);
    latencies.buckets.count = results->bucket_count - latencies.buckets.first;
    return latencies;
}

static struct frd_span take_intervals_buckets(struct frd_results *results, const json_t *timeline,
                                              struct frd_span intervals, const char *name,
                                              struct frd_error *error)
{
    const size_t first = results->bucket_count;
    for (size_t i = intervals.first; i < intervals.first + intervals.count; i++)
        take_buckets(results, json_object_get(json_array_get(timeline, i), name), error);
    return (struct frd_span){first, results->bucket_count - first};
}

static void take_period(struct frd_results *results, const json_t *timeline,
                        struct frd_span intervals, struct frd_error *error)
{
    struct frd_period *const periods =
        frd_array_grown(results->periods, results->period_count, sizeof *periods);
    if (periods == NULL) {
        frd_error_set(error, FRD_IMPOSSIBLE, "out of memory");
        return;
    }
    results->periods = periods;

    struct frd_period period = {0};
    for (size_t i = intervals.first; i < intervals.first + intervals.count; i++) {
        period.end_ns = frd_number_at(json_array_get(timeline, i), "end_ns", error);
        period.accesses += frd_number_at(json_array_get(timeline, i), "accesses", error);
    }
    period.reads = take_intervals_buckets(results, timeline, intervals, "buckets", error);
    period.responses =
        take_intervals_buckets(results, timeline, intervals, "response_buckets", error);
    periods[results->period_count++] = period;
}

/* The last interval can be too short to give a rate, so it joins the period before it. */
static struct frd_span take_timeline(struct frd_results *results, const json_t *timeline,
                                     struct frd_error *error)
{
    const size_t first = results->period_count, count = json_array_size(timeline);
    const size_t step = frd_divide_up(count, FRD_PERIOD_LIMIT);

    for (struct frd_span intervals = {0}; intervals.first < count && error->status == FRD_OK;
         intervals.first += intervals.count) {
        const size_t left = count - intervals.first;
        intervals.count = left <= step + 1 ? left : step;
        take_period(results, timeline, intervals, error);
    }
    return (struct frd_span){first, results->period_count - first};
}

void frd_results_take_latencies(struct frd_results *results, struct frd_run_summary *run,
                                const json_t *record, struct frd_error *error)
{
    const enum frd_timed last = results->for_pictures ? FRD_TIMED_COUNT - 1 : FRD_TIMED_READ;
    for (enum frd_timed timed = FRD_TIMED_READ; timed <= last; timed++)
        run->latencies[timed] =
            take_histogram(results, frd_member_at(record, frd_timed_names[timed].path), error);
    if (results->for_pictures)
        run->timeline = take_timeline(results, json_object_get(record, "timeline"), error);
}
