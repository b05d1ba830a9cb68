#include "lib/run/client_group.h"

#include <stdlib.h>
#include <string.h>

#include "lib/os/system.h"

/* Each thread reports when it has finished a stage, and waits to be sent on. */
enum stage {
    OPENING,
    RUNNING,
    CLOSING,
};

struct member {
    struct frd_crew *crew;
    uint32_t number;
    pthread_t thread;
};

struct frd_crew {
    struct frd_race race;
    struct frd_plan *plan;
    struct frd_cpu_list own_cpus; /* the caller's, to be given back */
    bool first_is_open;

    pthread_mutex_t lock;
    pthread_cond_t sent_on;
    pthread_cond_t reported;
    enum stage stage;
    uint32_t reports;
    uint32_t thread_count;
    struct member members[]; /* all clients but the caller */
};

static enum stage report_and_wait(struct frd_crew *crew, enum stage finished)
{
    pthread_mutex_lock(&crew->lock);
    crew->reports++;
    pthread_cond_signal(&crew->reported);
    while (crew->stage == finished)
        pthread_cond_wait(&crew->sent_on, &crew->lock);
    const enum stage next = crew->stage;
    pthread_mutex_unlock(&crew->lock);
    return next;
}

static void await_reports(struct frd_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    while (crew->reports < crew->thread_count)
        pthread_cond_wait(&crew->reported, &crew->lock);
    crew->reports = 0;
    pthread_mutex_unlock(&crew->lock);
}

static void send_on(struct frd_crew *crew, enum stage stage)
{
    pthread_mutex_lock(&crew->lock);
    crew->stage = stage;
    pthread_cond_broadcast(&crew->sent_on);
    pthread_mutex_unlock(&crew->lock);
}

static void *serve(void *argument)
{
    const struct member *const member = argument;
    struct frd_crew *const crew = member->crew;

    frd_client_open(&crew->race, member->number);
    if (report_and_wait(crew, OPENING) == RUNNING) {
        frd_client_run(&crew->race, member->number);
        report_and_wait(crew, RUNNING); /* closing is slow, and must not disturb the others */
    }
    frd_client_close(&crew->race, member->number);
    return NULL;
}

/* Tries every listed CPU, backward, so that the calling thread ends on the first. */
static bool pin_caller(struct frd_crew *crew, struct frd_error *error)
{
    const struct frd_cpu_list *const list = &crew->plan->spec->backend_options.cpus;
    if (list->count > 0)
        frd_thread_cpus(&crew->own_cpus);

    for (uint32_t i = list->count; i-- > 0;) {
        const int cause = frd_thread_confine(&(struct frd_cpu_list){1, {list->cpus[i]}});
        if (cause == ENOTSUP)
            return FRD_FAIL(error, FRD_IMPOSSIBLE,
                            "cpus: " FRD_SYSTEM_NAME " cannot pin a thread to a CPU; drop --cpus");
        if (cause != 0)
            return FRD_FAIL(error, FRD_IMPOSSIBLE,
                            "cpus: cannot run on CPU %u: %s; list only CPUs that are online and "
                            "allowed",
                            (unsigned)list->cpus[i], strerror(cause));
    }
    return true;
}

static void open_clients(struct frd_crew *crew, struct frd_error *error)
{
    const struct frd_spec *const spec = crew->plan->spec;

    const uint32_t first = crew->first_is_open = crew->race.has_caller;
    bool ok = first == 0 || frd_client_open(&crew->race, 0);
    for (uint32_t number = first; ok && number < spec->clients; number++) {
        struct member *const member = &crew->members[crew->thread_count];
        *member = (struct member){.crew = crew, .number = number};
        ok = frd_thread_start(&member->thread, frd_cpu_for(&spec->backend_options.cpus, number),
                              serve, member, error);
        crew->thread_count += ok;
    }

    await_reports(crew);
    for (uint32_t number = 0; number < first + crew->thread_count; number++)
        frd_error_merge(error, &crew->race.clients[number].stream.io.error);
}

struct frd_crew *frd_crew_open(struct frd_plan *plan, const struct frd_watch *watch,
                               atomic_bool *failed, bool has_caller, struct frd_error *error)
{
    const uint32_t count = plan->spec->clients;
    struct frd_crew *const crew =
        frd_allocate(1, sizeof *crew + count * sizeof crew->members[0], error);
    if (crew == NULL)
        return NULL;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->sent_on, NULL);
    pthread_cond_init(&crew->reported, NULL);
    crew->plan = plan;
    crew->race.plan = plan;
    crew->race.watch = watch;
    crew->race.failed = failed;
    crew->race.has_caller = has_caller;
    crew->race.pattern = frd_plan_pattern(plan, 0);
    crew->race.pattern.lock = &crew->race.pattern_lock;
    crew->race.pattern.takers = count;
    pthread_mutex_init(&crew->race.pattern_lock, NULL);
    crew->race.clients = frd_allocate(count, sizeof crew->race.clients[0], error);

    const struct frd_backend *const backend = plan->backend;
    if (crew->race.clients != NULL && pin_caller(crew, error) &&
        (backend->open_shared == NULL || backend->open_shared(&plan->backend_config, error)))
        open_clients(crew, error);

    if (error->status == FRD_OK)
        return crew;
    frd_crew_close(crew);
    return NULL;
}

struct frd_client *frd_crew_clients(struct frd_crew *crew)
{
    return crew->race.clients;
}

void frd_crew_start(struct frd_crew *crew, uint64_t start_ns)
{
    crew->race.start_ns = start_ns;
    send_on(crew, RUNNING);
}

void frd_crew_finish(struct frd_crew *crew)
{
    if (crew->race.has_caller)
        frd_client_run(&crew->race, 0);
    await_reports(crew);
}

void frd_crew_close(struct frd_crew *crew)
{
    send_on(crew, CLOSING);
    if (crew->first_is_open)
        frd_client_close(&crew->race, 0);
    for (uint32_t i = 0; i < crew->thread_count; i++)
        pthread_join(crew->members[i].thread, NULL);
    if (crew->plan->backend_config.shared != NULL)
        crew->plan->backend->close_shared(crew->plan->backend_config.shared);
    if (crew->own_cpus.count > 0)
        frd_thread_confine(&crew->own_cpus);

    pthread_cond_destroy(&crew->reported);
    pthread_cond_destroy(&crew->sent_on);
    pthread_mutex_destroy(&crew->lock);
    pthread_mutex_destroy(&crew->race.pattern_lock);
    free(crew->race.clients);
    free(crew);
}
