/*
 * Messages to and from one relay: a WebSocket, in TLS if its URL says so, over a plain socket that
 * libwebsockets connects and polls. For the net's thread.
 */
#pragma once

#include "net/dial.h"
#include "net/websocket.h"

struct channel {
    struct url url;
    struct dial dial; /* its stage and its fault are the channel's */
    websocket_reader *read;
    void *owner;

    /* Of the address that is being tried */
    struct websocket websocket;
    struct ssl_st *tls; /* or NULL */
    struct buf unsent;  /* as the socket gets it */
    size_t sent;        /* of that */
};

/* It mustn't move afterwards. dial_tend() opens it. */
void channel_init(struct channel *channel, const struct request *request, websocket_reader *read,
                  void *owner);
void channel_clear(struct channel *channel);

/* Only at DIAL_OPEN. */
void channel_send(struct channel *channel, const struct buf *text);
