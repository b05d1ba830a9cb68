#include "tools/report/results/results.h"

#include <stdlib.h>

const char *const frd_outcome_names[] = {"ok", "skipped", "failed", "interrupted", "unmeasured"};

uint32_t frd_results_value(const struct frd_results *results, uint32_t setup, uint32_t field)
{
    const uint32_t *const values = frd_set_get(&results->setups, setup);
    const size_t count = frd_set_size(&results->setups, setup) / sizeof *values;
    return field < count ? values[field] : FRD_ABSENT;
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
    free(results->details);
}
