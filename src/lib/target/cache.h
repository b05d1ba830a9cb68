/* Putting a file's region into a cache state, and proving that it got there. */
#ifndef FRD_TARGET_CACHE_H
#define FRD_TARGET_CACHE_H

#include "lib/base/watch.h"
#include "lib/target/target.h"

/* The cached fraction of the region, or NAN where the kernel hides it. */
double frd_cache_resident(const struct frd_target *target);

/* Why frd_cache_resident gave NAN, and what to do about it. */
const char *frd_cache_hidden_reason(const struct frd_target *target);

/* Refuses, without any I/O, a state that is sure to be out of reach. */
bool frd_cache_check(const struct frd_targets *targets, const struct frd_target_spec *spec,
                     struct frd_error *error);

/*
 * Eviction may have to wait for reads in flight. Begin it for all the files first, and one wait
 * serves them all. Returns the `begun_ns` for frd_cache_evict, which may be FRD_UNKNOWN.
 */
uint64_t frd_cache_begin_eviction(const struct frd_target *target);

/* Whether none of the region is cached, or on its way, so that an eviction need not go on. */
bool frd_cache_is_surely_empty(const struct frd_target *target);

/* Where the state cannot be seen, these do their best and succeed. */
bool frd_cache_evict(const struct frd_target *target, uint64_t begun_ns,
                     const struct frd_watch *watch, struct frd_error *error);
bool frd_cache_warm(const struct frd_target *target, const struct frd_watch *watch,
                    struct frd_error *error);

/* Warms it without evicting it first. */
bool frd_cache_fill(const struct frd_target *target, const struct frd_watch *watch,
                    struct frd_error *error);

/* The size of the reads sets the size of the folios, and that sets the speed of a warm run. */
#define FRD_WARMING_READ_BYTES (128 * FRD_KIB)

/* Off the clock, into a buffer of that size, or of the region's if that is less. */
bool frd_cache_read_through(const struct frd_file *file, struct frd_region region, uint8_t *buffer,
                            const struct frd_watch *watch, struct frd_error *error);

/* Reads back what has gone, as when warming another region of the file emptied the edge of this
 * one. */
bool frd_cache_top_up(const struct frd_target *target, const struct frd_watch *watch,
                      struct frd_error *error);

#endif
