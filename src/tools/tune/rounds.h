/* Running candidates against each other. */
#ifndef FRD_TOOLS_TUNE_ROUNDS_H
#define FRD_TOOLS_TUNE_ROUNDS_H

#include "tools/tune/tune.h"

struct frd_round_rules {
    enum frd_tune_pattern pattern;
    double until;         /* the fraction of the budget by which it should end */
    uint32_t safe_rounds; /* no candidate is dropped before this many */
};

/* Does nothing if a candidate already has that configuration. */
void frd_candidates_add(struct frd_candidates *candidates, struct frd_io_config way);

/* The fastest of those that ran, or `count`. */
size_t frd_candidates_best(const struct frd_candidates *candidates);

/* How many times as fast the first is as the second. */
struct frd_estimate frd_candidate_gain(const struct frd_candidate *candidate,
                                       const struct frd_candidate *other);

/* What a gain from prefetching, with its interval, allows us to say. */
enum frd_effect frd_effect_of(struct frd_estimate gain);

/* One run. Returns whether it gave a time. */
bool frd_tune_try(struct frd_tuning *tuning, enum frd_tune_pattern pattern,
                  struct frd_candidate *candidate);

/* Shuffled rounds, with clear losers dropping out. At least one, while any budget is left. */
void frd_run_rounds(struct frd_tuning *tuning, struct frd_candidates *candidates,
                    struct frd_round_rules rules);

/* From direct random reads at several distances, and the bandwidth if it is known, or else 0. */
struct frd_fit frd_fit_device(const struct frd_candidates *ladder, uint32_t block_bytes,
                              double bytes_per_second);

#endif
