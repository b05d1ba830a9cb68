/*
 * pg19, told that it waited at the deliveries that $WAITED lists, and at no others. No device can
 * be made to finish its reads exactly as a recorded server's did. Link it with
 * lib/policy/postgres.c.
 */
#include <stdlib.h>

#include "lib/policy/policy.h"

static uint64_t deliveries;

static bool is_listed(uint64_t delivery)
{
    const char *text = getenv("WAITED");
    for (char *end; text != NULL; text = end) {
        const uint64_t number = strtoull(text, &end, 10);
        if (end == text || number == delivery)
            return end != text;
    }
    return false;
}

static void hear(void *state, const struct frd_event *event, struct frd_limits *limits)
{
    struct frd_event given = *event;
    given.waited = is_listed(deliveries) ? FRD_WAITED_YES : FRD_WAITED_NO;
    deliveries += event->kind == FRD_EVENT_DELIVER;
    frd_policy_pg19.hear(state, &given, limits);
}

/* It is a copy, which a constant's initializer cannot make. */
struct frd_policy_type given_waits __asm__("frd_user_policy");

__attribute__((constructor)) static void copy_pg19(void)
{
    given_waits = frd_policy_pg19;
    given_waits.hear = hear;
}
