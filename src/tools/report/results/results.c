#include "tools/report/results/results.h"

#include <stdlib.h>

const char *const frd_outcome_names[] = {"ok", "skipped", "failed", "interrupted", "unmeasured"};

uint32_t frd_results_value(const struct frd_results *results, uint32_t setup, uint32_t field)
{
    const uint32_t *const values = frd_set_get(&results->setups, setup);
    const size_t count = frd_set_size(&results->setups, setup) / sizeof *values;
    return field < count ? values[field] : FRD_ABSENT;
}

void frd_results_pour(const struct frd_results *results, struct frd_span buckets,
                      struct frd_histogram *into)
{
    for (size_t i = buckets.first; i < buckets.first + buckets.count; i++)
        frd_histogram_fill(into, results->buckets[i].index, results->buckets[i].count);
}

bool frd_results_merge(const struct frd_results *results, const struct frd_latencies *latencies,
                       struct frd_histogram *into)
{
    if (latencies->buckets.count == 0)
        return true;
    frd_results_pour(results, latencies->buckets, into);
    into->min_ns = frd_min(into->min_ns, latencies->min_ns);
    into->max_ns = frd_max(into->max_ns, latencies->max_ns);
    return latencies->is_fine;
}

void frd_results_free(struct frd_results *results)
{
    frd_set_free(&results->texts);
    frd_set_free(&results->setups);
    frd_set_free(&results->field_keys);
    frd_set_free(&results->remark_keys);
    frd_set_free(&results->digests);
    free(results->remarks);
    free(results->sections);
    free(results->runs);
    free(results->run_remarks);
    free(results->buckets);
    free(results->periods);
}
