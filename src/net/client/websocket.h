/* A client's side of RFC 6455, without extensions: bytes in and bytes out, and no socket. */
#pragma once

#include "net/client/response.h"

enum {
    WEBSOCKET_MESSAGE_MAX = 512 << 10 /* a larger one is skipped */
};

enum websocket_opcode {
    WEBSOCKET_TEXT = 0x1,
    WEBSOCKET_PING = 0x9,
    WEBSOCKET_PONG = 0xa,
};

/* Starts as `{0}`. */
struct websocket {
    char key[sizeof "dGhlIHNhbXBsZSBub25jZQ=="];
    struct buf message; /* that has come in pieces */
    uint64_t owed;      /* of the frame that is under way */
    bool is_in_message;
    bool is_last_frame;
    bool is_huge;
};

void websocket_clear(struct websocket *websocket);

/* Adds the headers that ask for the upgrade, and the empty line. */
void websocket_ask(struct websocket *websocket, struct buf *out);
bool websocket_is_accepted(const struct websocket *websocket, const struct response *response);

void websocket_write(struct buf *out, enum websocket_opcode opcode, const char *bytes,
                     size_t length);

struct websocket_piece {
    enum {
        PIECE_NOTHING, /* to act on */
        PIECE_MESSAGE,
        PIECE_PING,
        PIECE_END, /* a close, or a breach of the protocol */
    } type;
    size_t used;      /* of the bytes; if 0, more must come first */
    const char *text; /* any bytes, which last until the next call */
    size_t length;
};

/* Reads at most one frame. */
struct websocket_piece websocket_read(struct websocket *websocket, const char *bytes,
                                      size_t length);
