/* The inside of a server: its clients' connections. For this folder, and the server's thread. */
#pragma once

#include "net/server/replies.h"
#include "net/server/throttle.h"

#include <pthread.h>
#include <stdatomic.h>

struct server {
    struct server_setup setup;
    struct lws_context *context;
    struct lws_vhost *vhost;
    struct replies *replies;
    struct throttle *throttle;
    LIST_HEAD(, peer) peers;
    size_t peer_count;
    pthread_t thread;
    atomic_bool stopping;
};

enum peer_stage {
    PEER_WAITING,   /* for a request's head */
    PEER_RECEIVING, /* its body */
    PEER_PARKED,    /* until its reply is sent */
    PEER_ANSWERED,  /* and closing, while it may still be sending */
    PEER_WEBSOCKET,
    PEER_DROPPED, /* a WebSocket that is about to be closed */
};

struct peer {
    LIST_ENTRY(peer) link;
    struct server *server;
    struct lws *wsi;
    enum peer_stage stage;
    bool is_local;         /* and so it may be a proxy */
    struct client *client; /* that it is counted against, or NULL */
    struct buf input;      /* a body, or a message */

    struct http_request request;
    struct reply *reply;
    bool has_unread_body;
    bool keeps_alive;

    void *session;
    struct outbox outbox;
};

/* Takes the socket, and closes it if the server or that client has no room. */
void peer_accept(struct server *server, int socket, const struct address *address);

/* For the callbacks of a peer's socket. False closes it. */
MUST_USE bool peer_handle(struct peer *peer, enum lws_callback_reasons reason, void *in,
                          size_t length);

/* The steps of an HTTP request, in exchange.c. */
void exchange_await(struct peer *peer);
MUST_USE bool exchange_begin(struct peer *peer, const char *path, size_t length);
MUST_USE bool exchange_end_body(struct peer *peer);
MUST_USE bool exchange_time_out(struct peer *peer);
void exchange_clear(struct peer *peer);

/* Writes an answer, and may free the peer. Never call it from one of the library's callbacks. */
void exchange_answer(struct peer *peer, int status, const char *json);

/* Tells a socket that the library doesn't have that there is no room, and closes it. */
void exchange_turn_away(int socket);
