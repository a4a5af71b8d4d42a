/* The inside of a server: its clients' connections. For this folder, and the server's thread. */
#pragma once

#include "net/server/replies.h"
#include "net/server/throttle.h"

#include <pthread.h>
#include <stdatomic.h>

/* Peers that the server waits for, the longest wait first. */
struct wait_line {
    TAILQ_HEAD(, peer) peers;
    size_t count;
};

/* What the peers take up together. A dropped one takes nothing. */
struct crowd {
    size_t count;
    size_t bytes;
    struct wait_line requests;
    struct wait_line websockets;
};

struct server {
    struct server_setup setup;
    struct lws_context *context;
    struct lws_vhost *vhost;
    struct replies *replies;
    struct throttle *throttle;
    LIST_HEAD(, peer) peers;
    struct crowd crowd;
    struct lws *side_door;
    uint16_t side_port;
    struct lws *bell;
    pthread_t thread;
    atomic_bool stopping;
};

enum peer_stage {
    PEER_WAITING,   /* for a request's head */
    PEER_RECEIVING, /* its body */
    PEER_PARKED,    /* until its reply is sent */
    PEER_ANSWERED,  /* and closing, while it may still be sending */
    PEER_WEBSOCKET,
    PEER_DROPPED, /* and about to be closed */
};

struct peer {
    LIST_ENTRY(peer) link;
    struct server *server;
    struct lws *wsi;
    enum peer_stage stage;
    bool is_own;
    bool is_local;         /* and so it may be a proxy */
    struct client *client; /* that it is counted against, or NULL */
    struct buf input;      /* a body, or a message */

    TAILQ_ENTRY(peer) place;
    struct wait_line *line; /* NULL while it waits for the server */
    size_t bytes;           /* that the crowd counts for it */

    struct http_request request;
    struct reply *reply;
    bool has_unread_body;
    bool keeps_alive;

    bool has_session;
    bool is_paused;
    bool is_resting;
    size_t held; /* by the session */
    void *session;
    struct outbox outbox;
};

/* Takes the socket, and closes it if no room can be made. */
void peer_accept(struct server *server, int socket, const struct address *address, bool is_own);

/* For the callbacks of a peer's socket. False closes it. */
MUST_USE bool peer_handle(struct peer *peer, enum lws_callback_reasons reason, void *in,
                          size_t length);

/* Who gives way when room runs out, in crowd.c. */
void crowd_init(struct crowd *crowd);

/* Makes room for one more connection in all, or counts one for a client. False if there is none. */
MUST_USE bool crowd_make_room(struct server *server);
MUST_USE bool crowd_enter(struct server *server, struct client *client);

/* Sets the stage, and with it the peer's place at the end of its line. */
void crowd_move(struct peer *peer, enum peer_stage stage);

/* Counts the peer's buffers anew. This may drop any peer, also that one. */
void crowd_weigh(struct peer *peer);

/* Cuts the connection. The library ends it in its next round, so the peer lasts until then. */
void crowd_drop(struct peer *peer);

/* The steps of an HTTP request, in exchange.c. */
void exchange_await(struct peer *peer);
MUST_USE bool exchange_begin(struct peer *peer, const char *path, size_t length);
MUST_USE bool exchange_end_body(struct peer *peer);
MUST_USE bool exchange_time_out(struct peer *peer);
MUST_USE bool exchange_name_client(struct peer *peer); /* false if that one has no room */
void exchange_clear(struct peer *peer);

/* Writes an answer, and may free the peer. Never call it from one of the library's callbacks. */
void exchange_answer(struct peer *peer, int status, const char *json);

/* Tells a socket that the library doesn't have that there is no room, and closes it. */
void exchange_turn_away(int socket);
