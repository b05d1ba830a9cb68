/*
 * A policy from outside the project, written against release 0.1.0 of policy.h. Its distance
 * depends on each kind of event and on what the event holds, so a member that moves changes its
 * run. With -DLINKED_IN it is a whole program. It builds as C and as C++.
 */
#include <foreread/policy.h>

static const struct frd_setting settings[] = {
    {"step", NULL, "blocks to add after a wait"},
    {"resets", "forget|remember", "what a reset does to the distance"},
    {NULL, NULL, NULL},
};

struct state {
    uint64_t hits;
    uint32_t before_pause;
};

static void hear(void *memory, const struct frd_event *event, struct frd_limits *limits)
{
    struct state *const state = (struct state *)memory;
    const struct frd_setup *const setup = event->setup;

    switch (event->kind) {
    case FRD_EVENT_OPEN:
        limits->distance = setup->max_distance / 8;
        limits->combine = setup->max_combine / 2;
        limits->reads = setup->concurrency;
        limits->start = setup->asynchronous ? FRD_START_AHEAD : FRD_START_ON_DEMAND;
        limits->joins = true;
        break;
    case FRD_EVENT_HIT:
        if (++state->hits % 16 == 0 && limits->distance > event->window->reads + 1)
            limits->distance--;
        break;
    case FRD_EVENT_FINISH:
        if (event->waited == FRD_WAITED_YES && event->now_ns - event->started_ns > 900000)
            limits->distance += setup->settings[0] * event->accesses;
        break;
    case FRD_EVENT_RESET:
        limits->distance = setup->settings[1] ? limits->distance : 1;
        break;
    case FRD_EVENT_PAUSE:
        state->before_pause = event->window->held;
        break;
    case FRD_EVENT_RESUME:
        limits->distance = state->before_pause / 2 + 1;
        break;
    default:
        break;
    }
}

const struct frd_policy_type frd_user_policy = {
    FRD_POLICY_VERSION, "outside", sizeof(struct state), hear, settings, "step=8", 6,
};

#ifdef LINKED_IN
#include <stdio.h>
#include <stdlib.h>

/* Takes options as NAME VALUE pairs, and prints the record. */
int main(int argc, char **argv)
{
    struct frd_spec *const spec = frd_spec_new("stream");
    if (spec == NULL)
        return FRD_FAILED;
    frd_spec_set_policy(spec, &frd_user_policy);
    for (int i = 1; i + 1 < argc; i += 2)
        frd_spec_set(spec, argv[i], argv[i + 1]);

    struct frd_result *const result = frd_run(spec);
    char *const record = result != NULL ? frd_result_json(result) : NULL;
    const enum frd_status status = record != NULL ? frd_result_status(result) : FRD_FAILED;
    if (record != NULL)
        puts(record);

    free(record);
    frd_result_free(result);
    frd_spec_free(spec);
    return (int)status;
}
#endif
