/*
 * An HTTP and WebSocket server without TLS, which a reverse proxy adds. It runs on a thread of its
 * own, on which every handler is called: a handler must not wait.
 */
#pragma once

#include "base/buf.h"
#include "base/clock.h"
#include "base/error.h"

struct server;

enum http_method {
    HTTP_GET,
    HTTP_POST
};

/* Lasts until the handler returns. All of it is others' text. */
struct http_request {
    enum http_method method;
    char *path;        /* decoded, without the query */
    char **parameters; /* read them with http_parameter() */
    size_t parameter_count;
    const char *body; /* followed by a NUL; "" for a GET */
    size_t body_length;
    bool asks_about_relay; /* it accepts a NIP-11 document */
};

/* Copies a query parameter's decoded value. False if it is missing, repeated or too long. */
MUST_USE bool http_parameter(const struct http_request *request, const char *name, char *value,
                             size_t size);

/* The answer that a request is owed. */
struct reply;

/*
 * Answers with JSON, which is copied, and frees the reply. Call it exactly once for each, in the
 * handler or later from any thread. It never blocks, and is harmless when the client has gone, the
 * request has timed out or the server has been freed.
 */
void reply_send(struct reply *reply, int status, const char *json);

/* What a request or a message takes of its client's budget. */
enum cost {
    COST_NONE = 0,
    COST_LIGHT = 1,
    COST_FULL = 50
};

/* Charges the client, or is false if that would pass its budget. Only for the handler. */
MUST_USE bool reply_afford(struct reply *reply, enum cost cost);

/* A WebSocket client. Only for the server's thread, and only until `closed` has returned. */
struct peer;

/* Queues a text message. A peer with more than `backlog_max` bytes queued is dropped. */
void peer_send(struct peer *peer, const char *text, size_t length);

MUST_USE bool peer_afford(struct peer *peer, enum cost cost);

/* The bytes that are queued and not yet written. */
size_t peer_backlog(const struct peer *peer);

/* Memory that the session holds, which counts as the peer's. */
void peer_hold(struct peer *peer, size_t bytes);

/* Leaves its socket unread until told otherwise, or for a second. */
void peer_pause(struct peer *peer, bool is_paused);
void peer_rest(struct peer *peer);

/* A number for its client, which others may share. */
uint16_t peer_client(const struct peer *peer);

/* Whether it came by the side door. */
bool peer_is_own(const struct peer *peer);

/* `{0}` serves no WebSockets. */
struct socket_handlers {
    void *context;
    void *(*opened)(void *context, struct peer *peer); /* gives the session */
    void (*message)(void *session, const char *text, size_t length);
    void (*drained)(void *session); /* all that was queued has been written */
    void (*closed)(void *session);

    /* How other threads get work done on the server's: `rung` is called while it is raised. */
    struct cancel *bell; /* or NULL */
    void (*rung)(void *context);
};

/*
 * The server itself refuses what passes these, with {"error":"busy"} (429, and 503 when no answer
 * came in time) or {"error":"bad_request"} (400, 405, 411, 413). Where connections or memory run
 * out it drops whoever has kept it waiting longest or holds the most, so a newcomer finds room.
 */
struct server_limits {
    size_t body_max;        /* bytes in a request's body */
    size_t message_max;     /* in a WebSocket message */
    size_t backlog_max;     /* see peer_send() */
    size_t memory_max;      /* for all unfinished input and all backlogs together */
    size_t connections_max; /* in all; lowered to what the process may open */
    int receive_s;          /* for a request to arrive whole, and for an idle connection */
    int answer_s;           /* for reply_send() */

    /*
     * A client is an IPv4 address or an IPv6 /64. A connection from loopback is taken to be a
     * reverse proxy's: the client is then the last address in X-Forwarded-For. All who come without
     * that header share one budget, of `unnamed_share` clients. 0 sets no limit.
     */
    size_t client_connections_max;
    size_t client_requests_per_s; /* at COST_FULL */
    size_t client_burst;
    size_t unnamed_share;
};

/* Limits that suit a node's API. */
struct server_limits server_usual_limits(void);

struct server_setup {
    const char *address; /* numeric IPv4 or IPv6, without brackets; nothing else is bound */
    uint16_t port;       /* 0 takes a free one */
    struct server_limits limits;
    void (*request)(void *context, const struct http_request *request, struct reply *reply);
    void *context;
    struct socket_handlers sockets;

    /* A second port, on loopback, for this process. Its peers have no budget and never give way. */
    bool has_side_door;
};

/* It is listening when this returns. ERROR_IN_USE if the port is taken. */
MUST_USE struct server *server_new(const struct server_setup *setup, struct error *error);

/* Writes the answers that were already given, and closes everything, calling `closed` itself. */
void server_free(struct server *server);
DEFINE_OWNED(server)

uint16_t server_port(const struct server *server);
uint16_t server_side_port(const struct server *server);
