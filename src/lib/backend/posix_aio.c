/* aio_read, which FreeBSD and macOS have in the kernel, and Linux's C libraries in threads. */
#include <aio.h>
#include <stdlib.h>

#include "lib/backend/async.h"
#include "lib/base/units.h"
#include "lib/os/host.h"
#include "lib/os/system.h"

enum {
    /* There is no queue of completions, so each reap asks after every read in flight. */
    DEPTH_LIMIT = 1024,
    /* A wait is for one of this many oldest reads: glibc's takes stack and time for each. */
    WAIT_LIMIT = 64,
};

struct slot {
    struct aiocb block;
    struct frd_request *request;
};

struct state {
    struct slot *slots;
    uint32_t busy;
    struct slot *order[]; /* the `busy` slots in flight, oldest first, and then the free ones */
};

static bool check_config(const struct frd_backend_config *config, struct frd_error *error)
{
    const uint64_t limit = frd_host_posix_aio_limit();

    if (config->vectors > 1)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "posix_aio reads into one buffer, and a pool's blocks lie apart; pass "
                        "--combine 1 or --pool none");
    if (config->depth > DEPTH_LIMIT)
        return FRD_FAIL(error, FRD_IMPOSSIBLE,
                        "posix_aio takes at most %s reads at once from a client; lower the "
                        "distance",
                        frd_show_count(DEPTH_LIMIT).text);
    return (uint64_t)config->depth * config->clients <= limit ||
           FRD_FAIL(error, FRD_IMPOSSIBLE,
                    "posix_aio takes at most %s reads at once here; keep distance times clients "
                    "within that, or raise " FRD_POSIX_AIO_LIMIT_NAME,
                    frd_show_count(limit).text);
}

static bool open_state(struct frd_io *io)
{
    const uint32_t depth = io->config->depth;
    struct state *const state = io->state =
        frd_allocate(1, sizeof *state + depth * sizeof(struct slot *), &io->error);
    if (state == NULL)
        return false;
    state->slots = frd_allocate(depth, sizeof state->slots[0], &io->error);
    for (uint32_t i = 0; state->slots != NULL && i < depth; i++)
        state->order[i] = &state->slots[i];
    return state->slots != NULL;
}

static void close_state(struct frd_io *io)
{
    struct state *const state = io->state;
    if (state->busy > 0) /* the system may yet write to a read that could not be reaped */
        return;
    free(state->slots);
    free(state);
}

static int flush(struct frd_io *io)
{
    struct state *const state = io->state;
    int count = 0;

    for (struct frd_request *request = io->staged.first; request != NULL;
         request = request->next_io, count++) {
        FRD_ASSERT(state->busy < io->config->depth);
        const struct frd_transfer transfer = frd_request_transfer(io, request);
        struct slot *const slot = state->order[state->busy];

        slot->request = request;
        slot->block = (struct aiocb){
            .aio_fildes = io->files[request->extent.file].fd,
            .aio_offset = (off_t)transfer.offset,
            .aio_buf = transfer.buffer,
            .aio_nbytes = transfer.length,
            .aio_sigevent.sigev_notify = SIGEV_NONE,
        };
        if (aio_read(&slot->block) != 0)
            return count > 0 ? count : -errno;
        state->busy++;
    }
    return count;
}

/* Returns 0 or an errno. A limit of 0 is none, and reaching it is no error. */
static int await_any(const struct state *state, uint64_t limit_ns)
{
    const struct timespec limit = frd_timespec_of(limit_ns);
    const struct aiocb *blocks[WAIT_LIMIT];
    const uint32_t count = (uint32_t)frd_min(state->busy, WAIT_LIMIT);

    for (uint32_t i = 0; i < count; i++)
        blocks[i] = &state->order[i]->block;
    if (aio_suspend(blocks, (int)count, limit_ns != 0 ? &limit : NULL) == 0)
        return 0;
    return errno == EAGAIN && limit_ns != 0 ? 0 : errno;
}

static int reap(struct frd_io *io, bool wait)
{
    struct state *const state = io->state;
    const int failure = wait && state->busy > 0 ? await_any(state, io->wait_limit_ns) : 0;
    uint32_t kept = 0;

    for (uint32_t i = 0; i < state->busy; i++) {
        struct slot *const slot = state->order[i];
        const int status = aio_error(&slot->block);
        if (status == EINPROGRESS) {
            state->order[i] = state->order[kept];
            state->order[kept++] = slot;
            continue;
        }
        const int cause = status < 0 ? errno : status;
        const ssize_t count = aio_return(&slot->block);
        frd_stats_mark(&io->stats);
        frd_async_complete(io, slot->request, cause == 0 ? count : -cause);
    }
    state->busy = kept;
    frd_stats_mark(&io->stats);
    return -failure;
}

const struct frd_backend frd_backend_posix_aio = {
    .name = "posix_aio",
    .traits = FRD_LOOKS_AHEAD | FRD_ASYNCHRONOUS | FRD_TAKES_DIRECT |
              (FRD_POSIX_AIO_IS_SERIAL ? FRD_SERIAL : 0),
    .check_config = check_config,
    .open = open_state,
    .start = frd_async_start,
    .finish = frd_async_finish,
    .flush = flush,
    .reap = reap,
    .settle = frd_async_settle,
    .close = close_state,
};
