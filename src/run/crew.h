/* A run's clients and their threads. Client 0 is the calling thread, so a plain strace shows it. */
#ifndef FRD_RUN_CREW_H
#define FRD_RUN_CREW_H

#include "run/client.h"

struct frd_crew;

/* Gets every client ready. NULL, with the error set, if any cannot be. */
struct frd_crew *frd_crew_open(struct frd_plan *plan, const struct frd_watch *watch,
                               struct frd_error *error);

/* Starts them together, and returns when all have finished. */
void frd_crew_run(struct frd_crew *crew);

/* They last until the crew closes. */
struct frd_client *frd_crew_clients(struct frd_crew *crew);

void frd_crew_close(struct frd_crew *crew);

#endif
