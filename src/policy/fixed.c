/* The policy that never changes its mind. */
#include "policy/policy.h"

struct frd_policy frd_policy_fixed(uint32_t distance, uint32_t combine, uint32_t reads)
{
    const struct frd_limits limits = {
        .distance = distance,
        .stretch = distance == 0 ? combine : 0, /* demand reads still combine */
        .combine = combine,
        .reads = reads,
        .ahead = distance > 0,
        .peeks = true,
        .backward = true,
    };
    return (struct frd_policy){.limits = limits};
}
