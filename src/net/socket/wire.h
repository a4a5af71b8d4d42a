/* What the server needs of libwebsockets, in safer shapes. */
#pragma once

#include "base/buf.h"

#include <libwebsockets.h>
#include <sys/queue.h>

enum {
    WIRE_HEADERS_MAX = 16384,
    WIRE_BUFFER_SIZE = 65536
};

/* The one protocol of a context. */
#define WIRE_PROTOCOL(handler)                                                    \
    {                                                                             \
        .name = "krog", .callback = (handler), .rx_buffer_size = WIRE_BUFFER_SIZE \
    }

/*
 * Settings for a silent context that listens nowhere and uses no proxy. Its own time-outs come
 * after `patience_s`, so that the caller's deadlines decide.
 */
struct lws_context_creation_info wire_settings(const struct lws_protocols *protocols,
                                               size_t sockets_max, int64_t patience_s);

void wire_set_reading(struct lws *wsi, bool reading);

/* Closes it now, or once its stored output is sent. Never call it from its own callbacks. */
void wire_close(struct lws *wsi);

/* Sends HTTP bytes. What the socket doesn't take is kept, and sent later. */
MUST_USE bool wire_write(struct lws *wsi, const char *bytes, size_t length);

/* WebSocket messages that wait for a socket to take them. */
struct outbox {
    STAILQ_HEAD(, outgoing) parcels;
    size_t bytes;
};

void outbox_init(struct outbox *outbox);
void outbox_clear(struct outbox *outbox);

/* Copies the text, and asks for the callback in which to flush. */
void outbox_add(struct outbox *outbox, struct lws *wsi, const char *text, size_t length);

/* Writes what fits, and asks to be called again if some is left. False if the socket is dead. */
MUST_USE bool outbox_flush(struct outbox *outbox, struct lws *wsi);
