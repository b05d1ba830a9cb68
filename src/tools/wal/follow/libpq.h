/* libpq, loaded on demand: it brings TLS, Kerberos and LDAP, which no other command should load. */
#ifndef FRD_TOOLS_WAL_FOLLOW_LIBPQ_H
#define FRD_TOOLS_WAL_FOLLOW_LIBPQ_H

#include <libpq-fe.h>

#include "lib/base/error.h"

/* clang-format off */
#define FRD_LIBPQ_FUNCTIONS(X) \
    X(PQclear) X(PQconnectdbParams) X(PQconninfoFree) X(PQconninfoParse) X(PQconsumeInput) \
    X(PQerrorMessage) X(PQfinish) X(PQflush) X(PQfreemem) X(PQgetResult) X(PQgetvalue) X(PQhost) \
    X(PQisBusy) X(PQnfields) X(PQntuples) X(PQport) X(PQresultStatus) X(PQsendQuery) \
    X(PQsetNoticeProcessor) X(PQsetnonblocking) X(PQstatus)
/* clang-format on */

struct frd_libpq {
#define FRD_MEMBER(name) __typeof__(name) *(name);
    FRD_LIBPQ_FUNCTIONS(FRD_MEMBER)
#undef FRD_MEMBER
};

bool frd_libpq_load(struct frd_libpq *pq, struct frd_error *error);

/* One attempt to connect. It has a thread, because even PQconnectStart blocks on a name lookup. */
struct frd_connector;

/* `conninfo` may be NULL. Returns NULL without memory or a thread. */
struct frd_connector *frd_connector_start(const struct frd_libpq *pq, const char *conninfo);

bool frd_connector_is_done(const struct frd_connector *connector);

/* Frees the connector. If it is not done, this returns NULL, and its thread cleans up later. */
PGconn *frd_connector_finish(struct frd_connector *connector);

#endif
