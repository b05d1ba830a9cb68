#include "tools/wal/follow/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/os/clock.h"
#include "lib/os/process.h"
#include "tools/wal/follow/libpq.h"
#include "tools/wal/log/lsn.h"

/* Each refused attempt is a line in the server's log, so they thin out. */
#define FIRST_RETRY_NS (100 * FRD_MILLISECOND_NS)
#define LAST_RETRY_NS (10 * FRD_SECOND_NS)
#define ANSWER_LIMIT_NS (5 * FRD_SECOND_NS)

enum question {
    NO_QUESTION,
    ASK_IDENTITY,
    ASK_LOCK_FILE,
    ASK_POSITION,
};

/* A primary and its standbys share a system identifier, so that would prove nothing. */
static const char *const queries[] = {
    [ASK_IDENTITY] = "SELECT pg_catalog.pg_backend_pid(), pg_catalog.current_setting('port'), "
                     "pg_catalog.date_part('epoch', pg_catalog.pg_postmaster_start_time())",
    [ASK_LOCK_FILE] = "SELECT pg_catalog.pg_read_file('postmaster.pid')",
    [ASK_POSITION] = "SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.pg_last_wal_replay_lsn()",
};

struct frd_link {
    struct frd_libpq pq;
    const char *conninfo;
    struct frd_link_news news;

    struct frd_dial *dial;
    uint64_t next_dial_ns, retry_ns;
    enum frd_server_status last_status;

    PGconn *connection;
    enum question question;
    uint64_t asked_ns;
    PGresult *answer; /* held until libpq says that no more follows */
};

/* libpq's message may quote the text, and the text may hold a password. */
static bool check_conninfo(const struct frd_libpq *pq, const char *text, struct frd_error *error)
{
    if (text == NULL || (strchr(text, '=') == NULL && strstr(text, "://") == NULL))
        return true;
    char *message = NULL;
    PQconninfoOption *const options = pq->PQconninfoParse(text, &message);
    pq->PQfreemem(message);
    if (options == NULL)
        return FRD_FAIL(error, FRD_INVALID,
                        "dbname: libpq cannot read it; write a name, a postgresql:// URI, or "
                        "settings such as 'host=/run/postgresql port=5433'");
    pq->PQconninfoFree(options);
    return true;
}

struct frd_link *frd_link_open(const char *conninfo, struct frd_error *error)
{
    struct frd_libpq pq;
    if (!frd_libpq_load(&pq, error) || !check_conninfo(&pq, conninfo, error))
        return NULL;

    struct frd_link *const link = frd_allocate(1, sizeof *link, error);
    if (link != NULL)
        *link = (struct frd_link){.pq = pq, .conninfo = conninfo, .retry_ns = FIRST_RETRY_NS};
    return link;
}

static void hang_up(struct frd_link *link, enum frd_link_state state, const char *reason)
{
    link->news.state = state;
    snprintf(link->news.reason, sizeof link->news.reason, "%.*s", (int)strcspn(reason, "\n"),
             reason);

    link->pq.PQclear(link->answer);
    link->pq.PQfinish(link->connection);
    link->answer = NULL;
    link->connection = NULL;
    link->question = NO_QUESTION;
    link->next_dial_ns = frd_monotonic_ns() + link->retry_ns;
    link->retry_ns = frd_min(2 * link->retry_ns, LAST_RETRY_NS);
}

static void give_up(struct frd_link *link)
{
    hang_up(link, FRD_LINK_DOWN, link->pq.PQerrorMessage(link->connection));
}

static void reject(struct frd_link *link, const char *verdict)
{
    char reason[sizeof link->news.reason];
    snprintf(reason, sizeof reason, "the server at %.200s, port %.16s, %s",
             link->pq.PQhost(link->connection), link->pq.PQport(link->connection), verdict);
    hang_up(link, FRD_LINK_STRANGER, reason);
}

static void send_question(struct frd_link *link, enum question question)
{
    link->question = question;
    link->asked_ns = frd_monotonic_ns();
    if (!link->pq.PQsendQuery(link->connection, queries[question]))
        give_up(link);
}

/* libpq would print them. */
static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

static void dial(struct frd_link *link)
{
    if (link->dial == NULL) {
        if (frd_monotonic_ns() < link->next_dial_ns)
            return;
        link->dial = frd_dial_start(&link->pq, link->conninfo);
        if (link->dial == NULL)
            hang_up(link, FRD_LINK_DOWN, "cannot start a thread to connect");
    } else if (frd_dial_is_over(link->dial)) {
        link->connection = frd_dial_finish(link->dial);
        link->dial = NULL;
        if (link->pq.PQstatus(link->connection) != CONNECTION_OK ||
            link->pq.PQsetnonblocking(link->connection, 1) != 0) {
            give_up(link);
            return;
        }
        link->pq.PQsetNoticeProcessor(link->connection, ignore_notice, NULL);
        send_question(link, ASK_IDENTITY);
    }
}

/* NULL if the query failed. */
static const char *column(const struct frd_link *link, int index)
{
    const struct frd_libpq *const pq = &link->pq;
    const bool is_there = pq->PQresultStatus(link->answer) == PGRES_TUPLES_OK &&
                          pq->PQntuples(link->answer) == 1 && index < pq->PQnfields(link->answer);
    return is_there ? pq->PQgetvalue(link->answer, 0, index) : NULL;
}

/* A pid means nothing across containers, so one that is not ours leads to a second question. */
static enum question hear_identity(struct frd_link *link, const struct frd_server *server)
{
    if (column(link, 2) == NULL) {
        give_up(link);
        return NO_QUESTION;
    }
    if (strtol(column(link, 1), NULL, 10) != server->port ||
        strtoll(column(link, 2), NULL, 10) < server->started_s) {
        reject(link, "is not this data directory's");
        return NO_QUESTION;
    }
    const int32_t backend = (int32_t)strtol(column(link, 0), NULL, 10);
    return frd_server_owns(server, backend) ? ASK_POSITION : ASK_LOCK_FILE;
}

static enum question hear_lock_file(struct frd_link *link, const struct frd_server *server)
{
    const char *const text = column(link, 0);
    if (text != NULL && strncmp(text, server->lock_text, sizeof server->lock_text - 1) == 0)
        return ASK_POSITION;
    reject(link, text != NULL ? "is not this data directory's"
                              : "has no process in this data directory that can be seen, and "
                                "this role may not prove it with pg_read_file");
    return NO_QUESTION;
}

static void hear_position(struct frd_link *link)
{
    struct frd_error error = {0};
    uint64_t lsn = FRD_UNKNOWN;

    if (column(link, 1) == NULL) {
        give_up(link);
    } else if (*column(link, 0) == 't' &&
               !frd_lsn_parse("the replay position", column(link, 1), &lsn, &error)) {
        hang_up(link, FRD_LINK_DOWN, error.message);
    } else {
        link->news = (struct frd_link_news){.state = FRD_LINK_UP, .replay_lsn = lsn};
        link->retry_ns = FIRST_RETRY_NS;
    }
}

static bool has_answer(struct frd_link *link)
{
    const struct frd_libpq *const pq = &link->pq;
    if (pq->PQflush(link->connection) < 0 || !pq->PQconsumeInput(link->connection)) {
        give_up(link);
        return false;
    }
    while (!pq->PQisBusy(link->connection)) {
        PGresult *const result = pq->PQgetResult(link->connection);
        if (result == NULL)
            return true;
        pq->PQclear(link->answer);
        link->answer = result;
    }
    if (frd_monotonic_ns() - link->asked_ns > ANSWER_LIMIT_NS)
        hang_up(link, FRD_LINK_DOWN, "the server has stopped answering");
    return false;
}

static void hear(struct frd_link *link, const struct frd_server *earlier)
{
    enum question next = NO_QUESTION;
    if (link->question == ASK_POSITION) {
        hear_position(link);
    } else {
        /* The server may have started since the caller looked. */
        struct frd_server server;
        frd_server_read(&server, earlier->directory);
        next = link->question == ASK_IDENTITY ? hear_identity(link, &server)
                                              : hear_lock_file(link, &server);
    }
    link->pq.PQclear(link->answer);
    link->answer = NULL;
    link->question = NO_QUESTION;
    if (next != NO_QUESTION)
        send_question(link, next);
}

const struct frd_link_news *frd_link_poll(struct frd_link *link, const struct frd_server *server,
                                          bool ask)
{
    if (server->status != link->last_status) {
        link->last_status = server->status;
        link->next_dial_ns = 0;
        link->retry_ns = FIRST_RETRY_NS;
    }

    if (link->connection == NULL)
        dial(link);
    else if (server->status == FRD_SERVER_STOPPING) /* a smart shutdown would wait for us */
        hang_up(link, FRD_LINK_DOWN, "the server is shutting down");
    else if (link->question == NO_QUESTION && ask)
        send_question(link, ASK_POSITION);
    else if (link->question != NO_QUESTION && has_answer(link))
        hear(link, server);
    return &link->news;
}

void frd_link_close(struct frd_link *link)
{
    if (link == NULL)
        return;
    if (link->dial != NULL)
        link->connection = frd_dial_finish(link->dial);
    hang_up(link, FRD_LINK_DOWN, "");
    free(link);
}
