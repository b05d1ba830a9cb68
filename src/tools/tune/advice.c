/* PostgreSQL's settings, from the buffered runs, since that is how it reads. */
#include <inttypes.h>
#include <string.h>

#include "tools/tune/command.h"

#define USUAL_COMBINED_BYTES (128 * FRD_KIB)
#define LONGEST_COMBINED_KB 1024

double tune_mib_per_second(const struct frd_tuning *tuning, const struct frd_candidate *candidate)
{
    return (double)tuning->base.pattern.block_size.max_bytes / (double)FRD_MIB *
           (double)FRD_SECOND_NS / frd_candidate_ns(candidate);
}

/* NULL for a way that PostgreSQL lacks. */
static const char *method_of(struct frd_io_config way)
{
    static const struct {
        const char *backend;
        const char *method;
    } methods[] = {
        {"io_uring", "io_uring"},
        {"workers", "worker"},
        {"fadvise", "sync"},
        {"pread", "sync"},
    };

    for (size_t i = 0; i < FRD_COUNT_OF(methods) && !way.direct; i++)
        if (way.backend == frd_backend_named(methods[i].backend))
            return methods[i].method;
    return NULL;
}

static void add_evidence(struct tune_advice *advice, const char *name, double mib_per_second)
{
    const size_t used = strlen(advice->evidence);
    snprintf(advice->evidence + used, sizeof advice->evidence - used, "%s %s %.*f",
             advice->evidence[used - 1] == ':' ? "" : ",", name, mib_per_second < 10 ? 1 : 0,
             mib_per_second);
}

static void advise_method(const struct frd_tuning *tuning, struct tune_advice *advice)
{
    const struct frd_answer_for *const random = &tuning->answers[FRD_TUNE_RANDOM];
    if (random->buffered.runs == 0 || method_of(random->buffered.way) == NULL)
        return;

    snprintf(advice->value, sizeof advice->value, "%s", method_of(random->buffered.way));
    snprintf(advice->evidence, sizeof advice->evidence, "random MiB/s:");
    add_evidence(advice, "no prefetching", tune_mib_per_second(tuning, &random->plain));
    for (size_t i = 0; i < random->ways.count; i++) {
        const struct frd_candidate *const candidate = &random->ways.each[i];
        if (candidate->runs > 0 && method_of(candidate->way) != NULL)
            add_evidence(advice, method_of(candidate->way), tune_mib_per_second(tuning, candidate));
    }
    const size_t used = strlen(advice->evidence);
    if (random->buffered.way.backend != NULL &&
        frd_backend_reads(random->buffered.way.backend, "workers"))
        snprintf(advice->evidence + used, sizeof advice->evidence - used,
                 "; with io_workers = %" PRIu32, frd_io_config_workers(random->buffered.way));
}

static void advise_concurrency(const struct frd_tuning *tuning, struct tune_advice *advice)
{
    const struct frd_answer_for *const random = &tuning->answers[FRD_TUNE_RANDOM];
    const uint32_t distance = random->buffered.way.distance;
    if (random->buffered.runs == 0)
        return;

    snprintf(advice->value, sizeof advice->value, "%" PRIu32, (uint32_t)frd_max(distance, 1));
    if (distance == 0)
        snprintf(advice->evidence, sizeof advice->evidence,
                 "no distance made buffered random reads 5%% faster");
    else
        snprintf(advice->evidence, sizeof advice->evidence,
                 "the least within 5%% of the best buffered random reads: %.1f times plain pread",
                 frd_candidate_ns(&random->plain) / frd_candidate_ns(&random->buffered));
}

static void advise_combine(const struct frd_tuning *tuning, struct tune_advice *advice)
{
    const struct frd_candidates *const combines = &tuning->answers[FRD_TUNE_FORWARD].combines;
    const uint64_t block_bytes = tuning->base.pattern.block_size.max_bytes;
    const size_t enough = frd_candidates_enough(combines);
    if (enough == combines->count)
        return;

    const struct frd_io_config way = combines->each[enough].way;
    snprintf(advice->value, sizeof advice->value, "%" PRIu64 "kB",
             frd_min(frd_round_up(way.combine * block_bytes, 8 * FRD_KIB) / FRD_KIB,
                     LONGEST_COMBINED_KB));
    snprintf(advice->evidence, sizeof advice->evidence,
             "forward MiB/s with %s%s:", way.backend->name, way.direct ? " direct" : "");
    for (size_t i = 0; i < combines->count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%gkB",
                 (double)(combines->each[i].way.combine * block_bytes) / (double)FRD_KIB);
        if (combines->each[i].runs > 0)
            add_evidence(advice, name, tune_mib_per_second(tuning, &combines->each[i]));
    }
    const size_t used = strlen(advice->evidence);
    if (way.combine * block_bytes > USUAL_COMBINED_BYTES)
        snprintf(advice->evidence + used, sizeof advice->evidence - used,
                 "; raise io_max_combine_limit too");
}

void tune_advise(const struct frd_tuning *tuning, struct tune_advice advice[TUNE_ADVICE_COUNT])
{
    advice[0] = (struct tune_advice){.name = "io_method"};
    advice[1] = (struct tune_advice){.name = "effective_io_concurrency"};
    advice[2] = (struct tune_advice){.name = "io_combine_limit"};
    if ((tuning->base.io.backend->traits & FRD_TRAITS_TUNED_APART) != 0)
        return;
    advise_method(tuning, &advice[0]);
    advise_concurrency(tuning, &advice[1]);
    advise_combine(tuning, &advice[2]);
}
