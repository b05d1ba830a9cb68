/*
 * The one table of counters. The struct, the merge, the record's `totals` and the suite's figures
 * all come from it, so a new counter is a row here and an increment where the thing happens.
 */
#ifndef FRD_STATS_COUNTERS_H
#define FRD_STATS_COUNTERS_H

#include "lib/base/json.h"

/* How the counts of several threads become one. */
enum frd_counter_merge {
    FRD_COUNTER_SUM,
    FRD_COUNTER_PEAK,
};

/* Where a counter is shown, under its own name. */
enum frd_counter_scope {
    FRD_COUNTER_RECORD,   /* in the record's `totals` */
    FRD_COUNTER_SUITE,    /* there, and as a figure that a scenario can expect */
    FRD_COUNTER_EVICTING, /* in `totals`, if the workload evicts its files on the clock */
    FRD_COUNTER_PRIVATE,  /* nowhere: other figures are worked out from it */
};

/* X(name, merge, scope, meaning). The manual's list of counters is made from this table. */
/* clang-format off */
#define FRD_COUNTERS(X) \
    X(accesses,        SUM,  SUITE,    "blocks delivered to the consumer") \
    X(bytes,           SUM,  RECORD,   "bytes in those blocks") \
    X(reads,           SUM,  SUITE,    "read requests, retries and wasted ones included") \
    X(hints,           SUM,  SUITE,    "hint calls. One over --hint-size is split") \
    X(late_hints,      SUM,  RECORD,   "those whose read still slept for the data") \
    X(needless_hints,  SUM,  RECORD,   "those whose pages were cached already") \
    X(evicted_hints,   SUM,  RECORD,   "those whose pages were evicted before their read") \
    X(unasked_bytes,   SUM,  RECORD,   "bytes from the device that no read or hint asked for") \
    X(short_reads,     SUM,  RECORD,   "reads that returned too little") \
    X(failed_blocks,   SUM,  RECORD,   "accesses without data, under fio's continue_on_error") \
    X(helper_reads,    SUM,  RECORD,   "reads that prefetch threads made and threw away") \
    X(async_reads,     SUM,  SUITE,    "reads flagged IOSQE_ASYNC") \
    X(waits,           SUM,  SUITE,    "reads found unfinished, which pread cannot tell") \
    X(hits,            SUM,  SUITE,    "accesses whose block was in the pool, or on its way") \
    X(resets,          SUM,  SUITE,    "scans that ended or were abandoned") \
    X(wasted_blocks,   SUM,  SUITE,    "blocks hinted or read, and never delivered") \
    X(wasted_bytes,    SUM,  RECORD,   "bytes in those blocks") \
    X(max_distance,    PEAK, SUITE,    "the peak of accesses started and not yet consumed") \
    X(max_in_flight,   PEAK, SUITE,    "the peak of reads submitted and not yet reaped") \
    X(max_outstanding, PEAK, SUITE,    "the peak of reads started and not yet reached") \
    X(asleep_ns,       SUM,  RECORD,   "time that clients slept for data") \
    X(cpu_wait_ns,     SUM,  RECORD,   "time that clients were ready to run, and had no CPU") \
    X(spin_ns,         SUM,  RECORD,   "time that clients spun until an arrival was due") \
    X(invalidations,   SUM,  EVICTING, "evictions that a fio job made while the clock ran") \
    X(invalidate_ns,   SUM,  EVICTING, "time spent on those") \
    X(read_bytes,      SUM,  PRIVATE,  "bytes that the reads asked for") \
    X(cpu_ns,          SUM,  PRIVATE,  "time that clients were on a CPU") \
    X(sleeps,          SUM,  PRIVATE,  "how often they slept") \
    X(hinted_bytes,    SUM,  PRIVATE,  "bytes in the pages that hints asked for") \
    X(max_hint_bytes,  PEAK, PRIVATE,  "the longest hint") \
    X(hinted_reads,    SUM,  PRIVATE,  "reads that the engine had hinted") \
    X(slow_reads,      SUM,  PRIVATE,  "those that took longer than a copy does") \
    X(combinations,    SUM,  PRIVATE,  "requests that cover several blocks") \
    X(schedule_ns,     SUM,  PRIVATE,  "time spent writing events") \
    X(distance_sum,    SUM,  PRIVATE,  "accesses held, added up over all deliveries") \
    X(outstanding_sum, SUM,  PRIVATE,  "outstanding reads, added up in the same way") \
    X(in_flight_ns,    SUM,  PRIVATE,  "each read's time in flight while the clock ran") \
    X(timed_reads,     SUM,  PRIVATE,  "the clients' own reads that ended while it ran")
/* clang-format on */

/* After the run, a count that could not be measured is set to FRD_UNKNOWN. */
struct frd_counts {
#define FRD_COUNTER_MEMBER(name, merge, scope, meaning) uint64_t name;
    FRD_COUNTERS(FRD_COUNTER_MEMBER)
#undef FRD_COUNTER_MEMBER
};

/* A count that is unknown on either side stays unknown. */
void frd_counts_merge(struct frd_counts *into, const struct frd_counts *from);

/* Zeroes the sums and keeps the peaks, which the reads that are still in flight have reached. */
void frd_counts_restart(struct frd_counts *counts);

/* One that the record has, by its name. False if there is none, or it is unknown. */
bool frd_counts_find(const struct frd_counts *counts, const char *name, uint64_t *value);

/* Writes the members of `totals`. Without `counts`, each is null. */
void frd_counts_write(const struct frd_counts *counts, bool has_evictions, struct frd_json *json);

#endif
