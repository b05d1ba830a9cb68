/*
 * A policy of your own: add to the distance after each wait, where PostgreSQL doubles it.
 *
 *     cc -shared -fPIC -I include scripts/examples/additive.c -o additive.so
 *     ./foreread suite --policy ./additive.so
 */
#include <foreread/policy.h>

enum {
    STEP,
    PATIENCE
};

static const struct frd_setting settings[] = {
    [STEP] = {"step", NULL, "blocks to add after a wait"},
    [PATIENCE] = {"patience", NULL, "hits in a row before the distance shrinks"},
    {0},
};

struct state {
    uint64_t hits_in_a_row;
};

static void hear(void *memory, const struct frd_event *event, struct frd_limits *limits)
{
    struct state *const state = memory;
    const uint32_t *const setting = event->setup->settings;

    switch (event->kind) {
    case FRD_EVENT_FINISH: /* the engine keeps the distance within the pin limit */
        if (event->waited != FRD_WAITED_NO)
            limits->distance += setting[STEP];
        state->hits_in_a_row = 0;
        break;
    case FRD_EVENT_HIT:
        if (++state->hits_in_a_row > setting[PATIENCE] && limits->distance > 1)
            limits->distance--;
        break;
    case FRD_EVENT_RESET:
        limits->distance = 1;
        break;
    default:
        break;
    }
}

const struct frd_policy_type frd_user_policy = {
    .version = FRD_POLICY_VERSION,
    .name = "additive",
    .state_bytes = sizeof(struct state),
    .hear = hear,
    .settings = settings,
    .presets = "step=8,patience=256",
};
