/* A client's WebSocket: the upgrade, and messages from wslay's frames. It has no socket. */
#pragma once

#include "net/client/response.h"

#include <wslay/wslay.h>

enum {
    WEBSOCKET_MESSAGE_MAX = 512 << 10 /* a larger one is skipped */
};

struct websocket;

/* Adds to `out` the headers that ask for the upgrade and the empty line, and later its frames. */
MUST_USE struct websocket *websocket_new(struct buf *out);
void websocket_free(struct websocket *websocket);
DEFINE_OWNED(websocket)

bool websocket_is_accepted(const struct websocket *websocket, const struct response *response);

void websocket_write(struct websocket *websocket, enum wslay_opcode opcode, const char *bytes,
                     size_t length);

struct websocket_piece {
    enum {
        PIECE_NONE, /* all that was fed is used up */
        PIECE_PART, /* nothing to act on */
        PIECE_MESSAGE,
        PIECE_END, /* a close, or a breach of the protocol */
    } type;
    size_t size;      /* of the payload that it has read */
    const char *text; /* of a message: any bytes, which last until the next call */
    size_t length;
};

/* The bytes must last until websocket_next() gives PIECE_NONE. It answers pings by itself. */
void websocket_feed(struct websocket *websocket, const char *bytes, size_t length);
struct websocket_piece websocket_next(struct websocket *websocket);
