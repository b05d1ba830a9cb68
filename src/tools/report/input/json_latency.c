#include "tools/report/input/json_latency.h"

#include <string.h>

#include "lib/base/array.h"
#include "tools/report/input/buckets.h"
#include "tools/report/input/json_path.h"

struct taking {
    struct frd_results *results;
    const char *line;
    size_t line_bytes;
    struct frd_error *error;
};

static void add_bucket(const struct taking *taking, uint64_t bound_ns, uint64_t count)
{
    if (count > 0 && !frd_results_add_bucket(taking->results, frd_bucket_of(bound_ns), count))
        frd_error_set(taking->error, FRD_IMPOSSIBLE, "out of memory");
}

static bool has_buckets(const json_t *list)
{
    return json_is_array(list) || json_number_value(list) < 0;
}

static void take_buckets(const struct taking *taking, const json_t *list)
{
    const double place = -json_number_value(list);
    if (place > 0 && place < (double)taking->line_bytes) {
        uint64_t bound_ns, count;
        for (const char *at = taking->line + (size_t)place;
             frd_bucket_next(&at, &bound_ns, &count);)
            add_bucket(taking, bound_ns, count);
    }

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *const bound = json_array_get(json_array_get(list, i), 0);
        const json_t *const count = json_array_get(json_array_get(list, i), 1);
        const double bound_ns = json_is_number(bound) ? json_number_value(bound) : -1;
        const double counted = json_is_number(count) ? json_number_value(count) : -1;
        if (bound_ns < 0 || bound_ns >= 0x1p64 || counted < 0 || counted >= 0x1p64) {
            frd_error_set(taking->error, FRD_INVALID, "a bucket is not [lower bound, count]");
            return;
        }
        add_bucket(taking, (uint64_t)bound_ns, (uint64_t)counted);
    }
}

static uint64_t bound_at(const json_t *histogram, const char *name, uint64_t otherwise,
                         struct frd_error *error)
{
    const double bound_ns = frd_number_at(histogram, name, error);
    return bound_ns < 0x1p64 ? (uint64_t)bound_ns : otherwise;
}

static struct frd_latencies take_histogram(const struct taking *taking, const json_t *histogram)
{
    const json_t *const fine = json_object_get(histogram, "fine_buckets");
    struct frd_latencies latencies = {
        .buckets.first = taking->results->bucket_bytes,
        .min_ns = bound_at(histogram, "min_ns", 0, taking->error),
        .max_ns = bound_at(histogram, "max_ns", UINT64_MAX, taking->error),
        .is_fine = has_buckets(fine),
    };
    take_buckets(taking, latencies.is_fine ? fine : json_object_get(histogram, "buckets"));
    latencies.buckets.count = taking->results->bucket_bytes - latencies.buckets.first;
    return latencies;
}

static struct frd_span take_intervals_buckets(const struct taking *taking, const json_t *timeline,
                                              struct frd_span intervals, const char *name)
{
    const size_t first = taking->results->bucket_bytes;
    for (size_t i = intervals.first; i < intervals.first + intervals.count; i++)
        take_buckets(taking, json_object_get(json_array_get(timeline, i), name));
    return (struct frd_span){first, taking->results->bucket_bytes - first};
}

static void take_period(const struct taking *taking, const json_t *timeline,
                        struct frd_span intervals)
{
    struct frd_results *const results = taking->results;
    struct frd_period *const periods =
        frd_array_grown(results->periods, results->period_count, sizeof *periods);
    if (periods == NULL) {
        frd_error_set(taking->error, FRD_IMPOSSIBLE, "out of memory");
        return;
    }
    results->periods = periods;

    struct frd_period period = {0};
    for (size_t i = intervals.first; i < intervals.first + intervals.count; i++) {
        period.end_ns = frd_number_at(json_array_get(timeline, i), "end_ns", taking->error);
        period.accesses += frd_number_at(json_array_get(timeline, i), "accesses", taking->error);
    }
    period.reads = take_intervals_buckets(taking, timeline, intervals, "buckets");
    period.responses = take_intervals_buckets(taking, timeline, intervals, "response_buckets");
    periods[results->period_count++] = period;
}

/* The last interval can be too short to give a rate, so it joins the period before it. */
static struct frd_span take_timeline(const struct taking *taking, const json_t *timeline)
{
    const size_t first = taking->results->period_count, count = json_array_size(timeline);
    const size_t step = frd_divide_up(count, FRD_PERIOD_LIMIT);

    for (struct frd_span intervals = {0};
         intervals.first < count && taking->error->status == FRD_OK;
         intervals.first += intervals.count) {
        const size_t left = count - intervals.first;
        intervals.count = left <= step + 1 ? left : step;
        take_period(taking, timeline, intervals);
    }
    return (struct frd_span){first, taking->results->period_count - first};
}

void frd_results_take_latencies(struct frd_results *results, struct frd_run_summary *run,
                                const json_t *record, const char *line, struct frd_error *error)
{
    const struct taking taking = {results, line, strlen(line), error};
    const enum frd_timed last = results->for_pictures ? FRD_TIMED_COUNT - 1 : FRD_TIMED_READ;

    for (enum frd_timed timed = FRD_TIMED_READ; timed <= last; timed++)
        run->latencies[timed] =
            take_histogram(&taking, frd_member_at(record, frd_timed_names[timed].path));
    if (results->for_pictures)
        run->timeline = take_timeline(&taking, json_object_get(record, "timeline"));
}
