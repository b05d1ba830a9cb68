#include "tools/common/replays.h"

#include "tools/common/policy.h"

const struct frd_option_change replay_option_changes[] = {
    {"policy", .type = &policy_value},
    {"count", .help = "make only the first N reads"},
    {0},
};
