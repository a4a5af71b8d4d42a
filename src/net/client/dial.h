/*
 * The way from a URL to an open socket: guard, name, each address in turn, TLS. For the net's
 * thread. Callbacks only note what happened; the owner acts on it after dial_tend().
 */
#pragma once

#include "net/client/hub.h"
#include "net/socket/wire.h"

enum dial_stage {
    DIAL_NEW,
    DIAL_RESOLVING,
    DIAL_CONNECTING,
    DIAL_SECURING,
    DIAL_ASKED, /* the request's head is out, so no other address is tried */
    DIAL_OPEN,  /* set by the owner, once the answer's head suits it */
};

/* Takes the callbacks that aren't about dialling. False closes the socket. */
typedef bool dial_handler(void *owner, enum lws_callback_reasons reason, void *in, size_t length);

struct dial {
    /* Set by the owner, who zeroes the rest */
    struct net *net;
    const struct url *url;
    bool allow_local;
    const char *method; /* NULL for a WebSocket */
    const char *target;
    int64_t deadline;
    dial_handler *handle;
    void *owner;

    enum dial_stage stage;
    enum fault fault; /* once set, it is over; the owner may set it too */
    struct lws *wsi;
    struct lookup *lookup;
    struct address_list addresses;
    size_t tried;
    int64_t address_deadline;
    bool tls_failed;
};

/* Moves on as far as it can, and gives the time at which it must be tended again. */
int64_t dial_tend(struct dial *dial);

/* Closes the socket. The handler isn't called again. */
void dial_clear(struct dial *dial);

/* For LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER, with its `in` and `length`. */
MUST_USE bool dial_add_headers(void *in, size_t length, const char *lines);

lws_callback_function dial_callback;
