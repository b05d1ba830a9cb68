/* How much of what a run read was no repeat, and so had to come from the device if it was cold. */
#include <math.h>
#include <string.h>

#include "lib/run/diagnostics.h"

enum {
    SAMPLE_SLOTS = 4096
};

static double power(double base, uint64_t exponent)
{
    double product = 1;
    for (; exponent > 0; exponent >>= 1) {
        product *= exponent & 1 ? base : 1;
        base *= base;
    }
    return product;
}

/* A random read fetches a whole page, and so caches the small blocks that share it. */
static uint64_t blocks_per_fetch(const struct frd_pattern *pattern)
{
    const struct frd_layout *const layout = &pattern->layout;
    const uint64_t per_page =
        frd_min(FRD_SMALLEST_PAGE_BYTES / layout->size.max_bytes, layout->blocks);
    return pattern->type->is_scan ? 1 : frd_max(per_page, 1);
}

/* Bytes of the reads that no earlier one cached: exact where none repeats, else expected. */
static double expected_distinct_bytes(const struct frd_result *result, const struct frd_plan *plan)
{
    const bool share_a_file = !plan->targets->one_each;
    double total_bytes = 0;
    double untouched = 1; /* the fraction of this file that no client has read so far */

    for (uint32_t client = 0; client < result->spec.run.clients; client++) {
        const struct frd_pattern pattern = frd_plan_pattern(plan, client);
        const uint64_t accesses = frd_min(result->clients[client].accesses, pattern.length);
        const double blocks = (double)pattern.layout.blocks;
        const double missed = pattern.type->visits_once ? 1 - (double)accesses / blocks
                                                        : power(1 - 1 / blocks, accesses);
        if (pattern.type->is_scan)
            untouched = missed < untouched ? missed : untouched;
        else
            untouched *= missed;

        if (!share_a_file || client + 1 == result->spec.run.clients) {
            const uint64_t together = blocks_per_fetch(&pattern);
            total_bytes += (1 - power(untouched, together)) *
                           (double)pattern.layout.region.size_bytes / (double)together;
            untouched = 1;
        }
    }
    return total_bytes;
}

/*
 * The same for any pattern, by going through it again: a block whose hash is in a slice of the
 * hashes' range stands for many, and the slice halves whenever the table fills.
 */
struct sample {
    uint64_t hashes[SAMPLE_SLOTS];
    uint32_t count;
    unsigned halvings;
};

static void add_to_sample(struct sample *sample, uint64_t hash)
{
    if (hash > UINT64_MAX >> sample->halvings)
        return;
    size_t slot = hash % SAMPLE_SLOTS;
    while (sample->hashes[slot] != 0 && sample->hashes[slot] != hash)
        slot = (slot + 1) % SAMPLE_SLOTS;
    sample->count += sample->hashes[slot] != hash;
    sample->hashes[slot] = hash;
}

static void thin_sample(struct sample *sample)
{
    const struct sample full = *sample;
    *sample = (struct sample){.halvings = full.halvings + 1};
    for (size_t slot = 0; slot < SAMPLE_SLOTS; slot++)
        add_to_sample(sample, full.hashes[slot]);
}

static double sampled_distinct_bytes(const struct frd_result *result, const struct frd_plan *plan)
{
    const struct frd_spec *const spec = &result->spec;
    const struct frd_counts *const counts = &result->stats.counts;
    /* A recorded read of a few bytes fetches a whole page. */
    const uint64_t grain_bytes = spec->workload != NULL ? FRD_SMALLEST_PAGE_BYTES : 1;
    struct sample sample = {0};
    struct frd_extent accesses[256];

    for (uint32_t client = 0; client < (spec->pattern.is_shared ? 1 : spec->run.clients);
         client++) {
        struct frd_pattern pattern = frd_plan_pattern(plan, client);
        const uint64_t file = plan->targets->one_each ? client : 0;
        uint64_t left =
            frd_min(pattern.length,
                    spec->pattern.is_shared ? counts->accesses : result->clients[client].accesses);
        for (size_t count; left > 0; left -= count) {
            count = frd_pattern_fill(&pattern, accesses, frd_min(left, FRD_COUNT_OF(accesses)));
            for (size_t i = 0; i < count; i++)
                add_to_sample(&sample, frd_seed_for(accesses[i].offset / grain_bytes,
                                                    file + accesses[i].file));
            if (sample.count > SAMPLE_SLOTS / 2)
                thin_sample(&sample);
        }
    }
    return (double)((uint64_t)sample.count << sample.halvings) * (double)counts->bytes /
           (double)frd_max(counts->accesses, 1);
}

double frd_distinct_bytes(const struct frd_result *result, const struct frd_plan *plan)
{
    const struct frd_pattern_type *const type = result->spec.chosen.pattern;
    const bool has_formula =
        type->is_scan || type == &frd_pattern_random || type == &frd_pattern_shuffle;
    return has_formula && !result->spec.pattern.is_shared ? expected_distinct_bytes(result, plan)
                                                          : sampled_distinct_bytes(result, plan);
}

/* Goes through a client's first pass again, or as much of it as ran. Returns its accesses. */
static uint64_t sample_pass(struct sample *sample, struct frd_client *client, uint64_t file)
{
    const uint64_t bytes = client->walk.bytes;
    struct frd_extent accesses[256];
    uint64_t sampled = 0;

    client->walk.bytes = 0;
    frd_job_rewind(&client->pattern);
    for (size_t count = 1; count > 0 && client->walk.bytes < bytes; sampled += count) {
        const uint64_t left = client->stream.io.stats.counts.accesses - sampled;
        count = left > 0 ? frd_pattern_fill(&client->pattern, accesses,
                                            frd_min(left, FRD_COUNT_OF(accesses)))
                         : 0;
        for (size_t i = 0; i < count; i++)
            add_to_sample(sample, frd_seed_for(accesses[i].offset / FRD_SMALLEST_PAGE_BYTES, file));
        if (sample->count > SAMPLE_SLOTS / 2)
            thin_sample(sample);
    }
    return sampled;
}

double frd_job_distinct_bytes(const struct frd_result *result, const struct frd_plan *plan,
                              struct frd_client *clients)
{
    const struct frd_spec *const spec = &result->spec;
    const struct frd_counts *const counts = &result->stats.counts;
    const bool own_files = strstr(spec->target.file, "{client}") != NULL;
    struct sample sample = {0};
    uint64_t sampled = 0;
    for (uint32_t i = 0; i < spec->run.clients; i++)
        sampled += sample_pass(&sample, &clients[i], own_files ? i : 0);
    if (sampled == 0)
        return 0;

    const double mean_bytes = (double)counts->bytes / (double)counts->accesses;
    const double fetch_bytes = fmax(mean_bytes, FRD_SMALLEST_PAGE_BYTES);
    const double passes = spec->job.invalidate ? (double)counts->accesses / (double)sampled : 1;
    double fetches = (double)((uint64_t)sample.count << sample.halvings) * passes;

    /* Clients that share a region evict it under one another, so only the device can tell. */
    if (spec->job.invalidate && spec->run.clients > 1 && !plan->targets->one_each &&
        result->usage.device_bytes != FRD_UNKNOWN)
        fetches = fmax(fetches, (double)result->usage.device_bytes / fetch_bytes);

    /* A scan's small reads share pages too, but that is no repeat. */
    return fetches * (spec->job.shape.order == FRD_JOB_FORWARD ? fetch_bytes : mean_bytes);
}
