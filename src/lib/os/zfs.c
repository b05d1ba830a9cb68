#include "lib/os/zfs.h"

#include <stdlib.h>

#include "lib/os/port.h"
#include "lib/os/system.h"

static bool is_at_least(const char *version, long major, long minor)
{
    char *rest;
    const long found = strtol(version, &rest, 10);
    return found > major || (found == major && *rest == '.' && strtol(rest + 1, NULL, 10) >= minor);
}

struct frd_zfs frd_zfs_describe(void)
{
    struct frd_zfs zfs = {.version = ""};

    frd_port_zfs_version(zfs.version, sizeof zfs.version);
    /* FreeBSD's came with OpenZFS's pull request 17379. */
    zfs.takes_hints = is_at_least(zfs.version, 2, FRD_ON_LINUX ? 2 : 4);
    zfs.takes_direct = is_at_least(zfs.version, 2, 3);
    return zfs;
}

/* From 2.2 on, a hit on a read in flight has a counter of its own. */
static uint64_t count_hits(const char *finished, const char *in_flight)
{
    const uint64_t more = frd_port_arc_counter(in_flight);
    return frd_known_sum(frd_port_arc_counter(finished), more == FRD_UNKNOWN ? 0 : more);
}

/* Before 2.2, those that were still in flight are not counted, and so the sum is unknown. */
static uint64_t count_prefetches_used(void)
{
    static const char *const names[] = {
        "demand_hit_predictive_prefetch", "demand_iohit_predictive_prefetch",
        "demand_hit_prescient_prefetch", "demand_iohit_prescient_prefetch"};
    uint64_t sum = 0;
    for (size_t i = 0; i < FRD_COUNT_OF(names); i++)
        sum = frd_known_sum(sum, frd_port_arc_counter(names[i]));
    return sum;
}

struct frd_arc_counts frd_arc_now(void)
{
    return (struct frd_arc_counts){
        .demand_hits = count_hits("demand_data_hits", "demand_data_iohits"),
        .demand_misses = frd_port_arc_counter("demand_data_misses"),
        .prefetch_hits = count_hits("prefetch_data_hits", "prefetch_data_iohits"),
        .prefetch_misses = frd_port_arc_counter("prefetch_data_misses"),
        .prefetches_used = count_prefetches_used(),
    };
}

struct frd_arc_counts frd_arc_since(const struct frd_arc_counts *before)
{
    const struct frd_arc_counts now = frd_arc_now();
    return (struct frd_arc_counts){
        .demand_hits = frd_known_growth(before->demand_hits, now.demand_hits),
        .demand_misses = frd_known_growth(before->demand_misses, now.demand_misses),
        .prefetch_hits = frd_known_growth(before->prefetch_hits, now.prefetch_hits),
        .prefetch_misses = frd_known_growth(before->prefetch_misses, now.prefetch_misses),
        .prefetches_used = frd_known_growth(before->prefetches_used, now.prefetches_used),
    };
}

void frd_arc_add(struct frd_arc_counts *into, const struct frd_arc_counts *from)
{
    into->demand_hits = frd_known_sum(into->demand_hits, from->demand_hits);
    into->demand_misses = frd_known_sum(into->demand_misses, from->demand_misses);
    into->prefetch_hits = frd_known_sum(into->prefetch_hits, from->prefetch_hits);
    into->prefetch_misses = frd_known_sum(into->prefetch_misses, from->prefetch_misses);
    into->prefetches_used = frd_known_sum(into->prefetches_used, from->prefetches_used);
}
