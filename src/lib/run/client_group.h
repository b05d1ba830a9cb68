/* A run's clients and their threads. Client 0 is the calling thread, so a plain strace shows it. */
#ifndef FRD_RUN_CLIENT_GROUP_H
#define FRD_RUN_CLIENT_GROUP_H

#include "lib/run/client.h"

struct frd_crew;

/*
 * Gets every client ready. NULL, with the error set, if any cannot be. Crews that run at once share
 * `failed`, and only one of them has the caller as its client 0.
 */
struct frd_crew *frd_crew_open(struct frd_plan *plan, const struct frd_watch *watch,
                               atomic_bool *failed, bool has_caller, struct frd_error *error);

/* Starts them together. The caller's own client runs in frd_crew_finish, which waits for all. */
void frd_crew_start(struct frd_crew *crew, uint64_t start_ns);
void frd_crew_finish(struct frd_crew *crew);

/* They last until the crew closes. */
struct frd_client *frd_crew_clients(struct frd_crew *crew);

void frd_crew_close(struct frd_crew *crew);

#endif
