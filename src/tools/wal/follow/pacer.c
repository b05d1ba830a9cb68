#include "tools/wal/follow/pacer.h"

#include "lib/os/clock.h"
#include "tools/wal/os/peer.h"

#define ASK_INTERVAL_NS (10 * FRD_MILLISECOND_NS)
#define IDLE_ASK_INTERVAL_NS (100 * FRD_MILLISECOND_NS)
#define LOOK_INTERVAL_NS (20 * FRD_MILLISECOND_NS)
#define SEARCH_INTERVAL_NS (200 * FRD_MILLISECOND_NS)
/* A server that is up gets this long to answer, before a worse source is tried. */
#define FIRST_ANSWER_NS FRD_SECOND_NS

const char *frd_pace_source_name(enum frd_pace_source source)
{
    static const char *const names[FRD_PACE_SOURCES + 1] = {
        [FRD_PACE_LIBPQ] = "libpq",
        [FRD_PACE_PROCESS] = "startup_process",
        [FRD_PACE_CONTROL_FILE] = "control_file",
    };
    return names[source];
}

static void forget_server(struct frd_pacer *pacer)
{
    pacer->startup_pid = 0;
    pacer->next_search_ns = 0;
    pacer->segment_lsn = FRD_UNKNOWN;
    pacer->first_min_recovery_lsn = pacer->cluster.min_recovery_lsn;
    pacer->answered_lsn = 0;
}

void frd_pacer_start(struct frd_pacer *pacer, const struct frd_wal_cluster *cluster,
                     struct frd_link *link)
{
    *pacer = (struct frd_pacer){
        .source = FRD_PACE_NONE,
        .replay_lsn = FRD_UNKNOWN,
        .link_status.state = FRD_LINK_DOWN,
        .cluster = *cluster,
        .link = link,
        .began_ns = frd_monotonic_ns(),
    };
    forget_server(pacer);
}

static void look_at_startup(struct frd_pacer *pacer, uint64_t now_ns)
{
    if (pacer->startup_pid != 0 && !frd_server_is_startup(&pacer->server, pacer->startup_pid))
        forget_server(pacer);
    if (pacer->startup_pid == 0 && now_ns >= pacer->next_search_ns) {
        pacer->startup_pid = frd_server_find_startup(&pacer->server);
        pacer->next_search_ns = now_ns + SEARCH_INTERVAL_NS;
    }
    if (pacer->startup_pid == 0)
        return;

    /* Between two segments the startup process shows none, and the last one seen stays. */
    const uint64_t lsn = frd_startup_segment_lsn(pacer->startup_pid, pacer->cluster.segment_bytes);
    if (lsn != FRD_UNKNOWN)
        pacer->segment_lsn = lsn;
}

static void look(struct frd_pacer *pacer, uint64_t now_ns)
{
    const char *const directory = pacer->cluster.directory;
    const int32_t pid = pacer->server.pid;
    const int64_t started_s = pacer->server.started_s;

    pacer->control_error.status = FRD_OK;
    frd_wal_cluster_read(&pacer->cluster, directory, &pacer->control_error);
    frd_server_read(&pacer->server, directory);
    if (pacer->server.pid != pid || pacer->server.started_s != started_s)
        forget_server(pacer);
    if (pacer->link_status.state != FRD_LINK_UP && pacer->server.status != FRD_SERVER_ABSENT)
        look_at_startup(pacer, now_ns);
}

/* A server that was killed leaves its postmaster.pid behind. */
static bool is_ready(const struct frd_pacer *pacer)
{
    return pacer->server.status == FRD_SERVER_READY &&
           (pacer->startup_pid != 0 || frd_peer_exists(pacer->server.pid));
}

static uint64_t position_from_outside(const struct frd_pacer *pacer)
{
    const struct frd_wal_cluster *const cluster = &pacer->cluster;
    if (cluster->state == FRD_WAL_PRODUCTION && is_ready(pacer))
        return FRD_UNKNOWN;

    uint64_t lsn = frd_max(cluster->redo_lsn, pacer->answered_lsn);
    if (pacer->segment_lsn != FRD_UNKNOWN)
        lsn = frd_max(lsn, pacer->segment_lsn);

    /* After a restart, replay begins behind the minimum recovery point that the last run left. */
    if (is_ready(pacer) || cluster->min_recovery_lsn != pacer->first_min_recovery_lsn)
        lsn = frd_max(lsn, cluster->min_recovery_lsn);
    return lsn;
}

void frd_pacer_update(struct frd_pacer *pacer, bool is_idle)
{
    const uint64_t now_ns = frd_monotonic_ns();
    const bool is_up = pacer->link_status.state == FRD_LINK_UP;
    const bool looks = now_ns >= pacer->next_look_ns;
    if (looks) {
        look(pacer, now_ns);
        pacer->next_look_ns = now_ns + (is_up || is_idle ? SEARCH_INTERVAL_NS : LOOK_INTERVAL_NS);
    }

    if (pacer->link != NULL) {
        const bool ask = now_ns >= pacer->next_ask_ns;
        if (ask)
            pacer->next_ask_ns = now_ns + (is_idle ? IDLE_ASK_INTERVAL_NS : ASK_INTERVAL_NS);
        pacer->link_status = *frd_link_poll(pacer->link, &pacer->server, ask);
    }

    if (pacer->link_status.state == FRD_LINK_UP) {
        pacer->source = FRD_PACE_LIBPQ;
        pacer->replay_lsn = pacer->link_status.replay_lsn;
        pacer->answered_lsn = pacer->replay_lsn != FRD_UNKNOWN ? pacer->replay_lsn : 0;
    } else if (is_up) {
        pacer->next_look_ns = 0; /* what we know of the outside is stale */
    } else if (looks && (pacer->link_status.state != FRD_LINK_CONNECTING || !is_ready(pacer) ||
                         now_ns - pacer->began_ns > FIRST_ANSWER_NS)) {
        pacer->source =
            pacer->segment_lsn != FRD_UNKNOWN ? FRD_PACE_PROCESS : FRD_PACE_CONTROL_FILE;
        pacer->replay_lsn = position_from_outside(pacer);
    }
}
