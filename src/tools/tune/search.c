/*
 * One thing at a time: the backend at a generous distance, then the size of reads, then the
 * distance. The finalists are then run afresh, because whoever wins a search was partly lucky.
 */
#include <math.h>
#include <string.h>

#include "lib/base/units.h"
#include "tools/tune/rounds.h"

enum {
    RUNS_IN_BUDGET = 360,
    LATENCIES_IN_RUN = 20,
    SIMULATED_LATENCIES_IN_RUN = 100,
    GENEROUS_READS = 64,
    GENEROUS_SCAN_READS = 16,
    MOST_READS = 256,
    MOST_SCAN_READS = 64,
    USUAL_COMBINE = 16,
};
#define LONGEST_READ_BYTES (4 * FRD_MIB)

struct search {
    struct frd_tuning *tuning;
    enum frd_tune_pattern pattern;
    double from; /* its part of the budget */
    double to;
    uint32_t most_reads; /* on a slow disk, more would take too long to drain */
};

static bool is_simulated(const struct frd_tuning *tuning)
{
    return frd_backend_has(tuning->base.io.backend, FRD_VIRTUAL_TIME);
}

static struct frd_io_config plain_config(const struct frd_tuning *tuning)
{
    return (struct frd_io_config){
        is_simulated(tuning) ? tuning->base.io.backend : frd_plain_backend, .combine = 1};
}

/* A mapping spares a copy even at distance 0, and prefetching must not take the credit. */
static void add_unhinted(const struct frd_tuning *tuning, struct frd_candidates *candidates)
{
    if (frd_backend_has(tuning->base.io.backend, FRD_MAPS_FILES))
        frd_candidates_add(candidates,
                           (struct frd_io_config){tuning->base.io.backend, .combine = 1});
}

static void run_until(const struct search *search, struct frd_candidates *candidates,
                      double progress, uint32_t safe_rounds)
{
    const double until = search->from + progress * (search->to - search->from);
    frd_run_rounds(search->tuning, candidates,
                   (struct frd_round_rules){search->pattern, until, safe_rounds});
}

static struct frd_io_config config_at(const struct frd_candidates *candidates, size_t index)
{
    return index < candidates->count ? candidates->each[index].way : (struct frd_io_config){0};
}

/* The fastest that prefetches, or that does not. `direct` is 0, 1, or negative for either. */
static struct frd_io_config best_such(const struct frd_candidates *candidates, bool prefetches,
                                      int direct)
{
    struct frd_candidates such = *candidates;
    for (size_t i = 0; i < such.count; i++) {
        const struct frd_io_config way = such.each[i].way;
        if ((way.distance > 0) != prefetches || (direct >= 0 && way.direct != direct))
            such.each[i].runs = 0;
    }
    return config_at(&such, frd_candidates_best(&such));
}

static void list_configs(const struct search *search, uint32_t reads, uint32_t combine,
                         struct frd_candidates *candidates)
{
    const struct frd_spec *const base = &search->tuning->base;
    const uint32_t distance = (uint32_t)frd_min(reads, search->most_reads) * combine;

    for (const struct frd_backend *const *each = frd_backends; *each != NULL; each++) {
        const unsigned traits = (*each)->traits;
        const bool wanted = frd_spec_has(base, "backend")
                                ? *each == base->io.backend
                                : (traits & (FRD_NO_DATA | FRD_TRAITS_TUNED_APART)) == 0;
        if (!wanted || (*each)->missing_library != NULL || (traits & FRD_LOOKS_AHEAD) == 0)
            continue;
        if ((traits & FRD_NEEDS_DIRECT) == 0)
            frd_candidates_add(candidates, (struct frd_io_config){*each, false, distance, combine});
        if ((traits & FRD_TAKES_DIRECT) != 0 && !is_simulated(search->tuning))
            frd_candidates_add(candidates, (struct frd_io_config){*each, true, distance, combine});
    }
}

static void add_ladder(struct frd_candidates *candidates, struct frd_io_config way,
                       uint32_t most_reads)
{
    for (uint32_t reads = 1; reads <= most_reads; reads *= 2) {
        way.distance = reads * way.combine;
        frd_candidates_add(candidates, way);
    }
}

/* The smallest good distance, the next one up, and the fastest. */
static void add_finalists(struct frd_candidates *final, const struct frd_candidates *ladder,
                          size_t most)
{
    const size_t enough = frd_candidates_enough(ladder);
    frd_candidates_add(final, config_at(ladder, enough));
    if (most > 2 && enough + 1 < frd_candidates_best(ladder))
        frd_candidates_add(final, config_at(ladder, enough + 1));
    frd_candidates_add(final, config_at(ladder, frd_candidates_best(ladder)));
}

static struct frd_candidates part_of(const struct frd_candidates *candidates, bool prefetches)
{
    struct frd_candidates part = {.count = 0};
    for (size_t i = 0; i < candidates->count; i++)
        if ((candidates->each[i].way.distance > 0) == prefetches && candidates->each[i].runs > 0)
            part.each[part.count++] = candidates->each[i];
    return part;
}

static void confirm(const struct search *search, struct frd_candidates *final)
{
    struct frd_answer_for *const answer = &search->tuning->answers[search->pattern];
    run_until(search, final, 1, FRD_TUNE_ROUNDS);

    const struct frd_candidates with = part_of(final, true);
    const struct frd_candidates without = part_of(final, false);
    if (with.count == 0 || final->each[0].runs == 0)
        return;
    const struct frd_candidate *const prefetching = &with.each[frd_candidates_enough(&with)];
    const struct frd_candidate *const demanding = &without.each[frd_candidates_enough(&without)];

    answer->prefetch_gain = frd_candidate_gain(prefetching, demanding);
    answer->effect = frd_effect_of(answer->prefetch_gain);
    const bool seems_to_help = answer->effect == FRD_HELPS || (answer->effect == FRD_TOO_NOISY &&
                                                               answer->prefetch_gain.value > 1.05);
    answer->best = seems_to_help ? *prefetching : *demanding;
    answer->plain = final->each[0];
    answer->gain = frd_candidate_gain(&answer->best, &answer->plain);

    struct frd_candidates buffered = {.count = 0};
    for (size_t i = 0; i < final->count; i++)
        if (!final->each[i].way.direct)
            buffered.each[buffered.count++] = final->each[i];
    answer->buffered = buffered.each[frd_candidates_enough(&buffered)];
}

/* PostgreSQL needs the best buffered way, and the fit the best direct one, so both are climbed. */
static void search_random(const struct search *search, struct frd_candidates *direct)
{
    struct frd_answer_for *const answer = &search->tuning->answers[search->pattern];
    struct frd_candidates buffered = {.count = 0};
    struct frd_candidates final = {.count = 0};

    list_configs(search, GENEROUS_READS, 1, &answer->ways);
    run_until(search, &answer->ways, 0.2, 2);
    add_ladder(&buffered, best_such(&answer->ways, true, 0), search->most_reads);
    run_until(search, &buffered, 0.42, 1);
    add_ladder(direct, best_such(&answer->ways, true, 1), search->most_reads);
    run_until(search, direct, 0.68, 3);

    frd_candidates_add(&final, plain_config(search->tuning));
    add_unhinted(search->tuning, &final);
    add_finalists(&final, &buffered, 2);
    add_finalists(&final, direct, 3);
    confirm(search, &final);
    if (is_simulated(search->tuning))
        direct->count = 0; /* there is nothing to fit */
}

static void search_scan(const struct search *search)
{
    struct frd_tuning *const tuning = search->tuning;
    struct frd_answer_for *const answer = &tuning->answers[search->pattern];
    const uint64_t most_combine =
        frd_max(LONGEST_READ_BYTES / tuning->base.pattern.block_size.max_bytes, 1);
    struct frd_io_config larger = plain_config(tuning);
    struct frd_candidates ladder = {.count = 0};
    struct frd_candidates final = {.count = 0};

    larger.combine = (uint32_t)frd_min(USUAL_COMBINE, most_combine);
    list_configs(search, GENEROUS_SCAN_READS, larger.combine, &answer->ways);
    run_until(search, &answer->ways, 0.22, 1);

    struct frd_io_config way = best_such(&answer->ways, true, -1);
    const uint32_t reads = way.distance / larger.combine;
    for (way.combine = 1; way.combine <= frd_min(64, most_combine); way.combine *= 4) {
        way.distance = reads * (uint32_t)frd_max(way.combine, 4);
        frd_candidates_add(&answer->combines, way);
    }
    run_until(search, &answer->combines, 0.4, 1);

    way = config_at(&answer->combines, frd_candidates_enough(&answer->combines));
    add_ladder(&ladder, way, (uint32_t)frd_min(MOST_SCAN_READS, search->most_reads));
    run_until(search, &ladder, 0.62, 1);

    /* Larger reads alone may be all that helps, and prefetching must not take the credit. */
    larger.combine = (uint32_t)frd_max(larger.combine, way.combine);
    frd_candidates_add(&final, plain_config(tuning));
    frd_candidates_add(&final, larger);
    add_unhinted(tuning, &final);
    add_finalists(&final, &ladder, 2);
    confirm(search, &final);
}

/* A first run finds out whether the file will do, and how long runs must be. */
static uint32_t size_up(struct frd_tuning *tuning)
{
    struct frd_candidate probe = {.way = plain_config(tuning)};
    tuning->run_ns = tuning->budget_ns / RUNS_IN_BUDGET;
    if (!frd_tune_try(tuning, FRD_TUNE_RANDOM, &probe))
        return 0;

    const uint64_t latency_ns = (uint64_t)frd_candidate_ns(&probe) + 1;
    if (is_simulated(tuning)) {
        tuning->run_ns = SIMULATED_LATENCIES_IN_RUN * latency_ns;
        return MOST_READS;
    }
    tuning->run_ns = frd_max(tuning->run_ns, LATENCIES_IN_RUN * latency_ns);
    if (tuning->run_ns < 50 * FRD_MILLISECOND_NS)
        frd_warn(&tuning->warnings, FRD_WARN_SHORT_RUN,
                 "each run had only %s, and under 50 ms is too short to time well; give a --budget "
                 "of 20s or more",
                 frd_show_ns(tuning->run_ns).text);
    return (uint32_t)frd_min(frd_max(tuning->budget_ns / 40 / latency_ns, 8), MOST_READS);
}

static double direct_bandwidth(const struct frd_tuning *tuning)
{
    double least_ns = INFINITY;
    for (enum frd_tune_pattern pattern = FRD_TUNE_BACKWARD; pattern < FRD_TUNE_PATTERNS;
         pattern++) {
        const struct frd_candidates *const ways = &tuning->answers[pattern].ways;
        for (size_t i = 0; i < ways->count; i++)
            if (ways->each[i].way.direct)
                least_ns = fmin(least_ns, frd_candidate_ns(&ways->each[i]));
    }
    return (double)tuning->base.pattern.block_size.max_bytes * (double)FRD_SECOND_NS / least_ns;
}

void frd_tuning_init(struct frd_tuning *tuning)
{
    memset(tuning, 0, sizeof *tuning);
    tuning->started = time(NULL);
    tuning->began_ns = frd_monotonic_ns();
    tuning->disk = FRD_DISK_UNKNOWN;
    frd_spec_init(&tuning->base, &frd_program_random_read);
    frd_host_describe(&tuning->host);
}

void frd_tune(struct frd_tuning *tuning)
{
    /* Of what the data file has left; the rest is for the fit. */
    static const double ends[FRD_TUNE_PATTERNS] = {0.48, 0.73, 0.98};
    struct frd_candidates direct = {.count = 0};

    struct search search = {tuning, .most_reads = size_up(tuning)};
    const double begin = (double)frd_tuning_spent_ns(tuning) / (double)tuning->budget_ns;

    search.to = begin;
    for (; search.pattern < FRD_TUNE_PATTERNS && tuning->error.status == FRD_OK; search.pattern++) {
        search.from = search.to;
        search.to = begin + ends[search.pattern] * (1 - begin);
        if (search.pattern == FRD_TUNE_RANDOM)
            search_random(&search, &direct);
        else
            search_scan(&search);
    }
    if (tuning->error.status == FRD_OK)
        tuning->fit = frd_fit_device(&direct, tuning->base.pattern.block_size.max_bytes,
                                     direct_bandwidth(tuning));
    tuning->elapsed_ns = frd_monotonic_ns() - tuning->began_ns;
}
