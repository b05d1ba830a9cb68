#include "tools/wal/follow/libpq.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "lib/os/process.h"

struct frd_dial {
    struct frd_libpq pq;
    pthread_t thread;
    char *conninfo;
    PGconn *connection;
    atomic_bool one_has_left; /* of the thread and its owner, the second to leave frees the dial */
};

bool frd_libpq_load(struct frd_libpq *pq, struct frd_error *error)
{
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
#define ROW(name) {#name, offsetof(struct frd_libpq, name)},
        FRD_LIBPQ_FUNCTIONS(ROW)
#undef ROW
    };

    /* Never unloaded, since an abandoned dial may still be inside it. */
    void *const library = dlopen("libpq.so.5", RTLD_NOW);
    for (size_t i = 0; i < FRD_COUNT_OF(functions); i++) {
        void *const address = library != NULL ? dlsym(library, functions[i].name) : NULL;
        if (address == NULL)
            return FRD_FAIL(error, FRD_IMPOSSIBLE, "cannot load libpq: %s; install libpq5",
                            dlerror());
        memcpy((char *)pq + functions[i].offset, &address, sizeof address);
    }
    return true;
}

static void free_dial(struct frd_dial *dial)
{
    free(dial->conninfo);
    free(dial);
}

static void *connect_to_server(void *argument)
{
    struct frd_dial *const dial = argument;

    /* What `dbname` spells out overrides the settings before it. NULL leaves libpq's default. */
    const char *const names[] = {"fallback_application_name", "connect_timeout", "dbname", NULL};
    const char *const values[] = {"foreread", getenv("PGCONNECT_TIMEOUT") == NULL ? "10" : NULL,
                                  dial->conninfo, NULL};
    dial->connection = dial->pq.PQconnectdbParams(names, values, 1);

    if (atomic_exchange(&dial->one_has_left, true)) {
        dial->pq.PQfinish(dial->connection);
        free_dial(dial);
    }
    return NULL;
}

struct frd_dial *frd_dial_start(const struct frd_libpq *pq, const char *conninfo)
{
    struct frd_error error = {0};
    struct frd_dial *const dial = frd_allocate(1, sizeof *dial, &error);
    if (dial == NULL)
        return NULL;

    dial->pq = *pq;
    dial->conninfo = strdup(conninfo != NULL ? conninfo : "");
    if (dial->conninfo != NULL &&
        frd_thread_start(&dial->thread, FRD_ANY_CPU, connect_to_server, dial, &error))
        return dial;
    free_dial(dial);
    return NULL;
}

bool frd_dial_is_over(const struct frd_dial *dial)
{
    return atomic_load(&dial->one_has_left);
}

PGconn *frd_dial_finish(struct frd_dial *dial)
{
    const pthread_t thread = dial->thread;
    if (!atomic_exchange(&dial->one_has_left, true)) {
        pthread_detach(thread);
        return NULL;
    }
    pthread_join(thread, NULL);
    PGconn *const connection = dial->connection;
    free_dial(dial);
    return connection;
}
