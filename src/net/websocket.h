/*
 * The client's side of RFC 6455, from bytes to bytes, with no extension. libwebsockets has one, but
 * it reads a byte at a time, which was a third of an audit's work.
 */
#pragma once

#include "base/buf.h"
#include "net/net.h"

enum {
    WEBSOCKET_HEAD_MAX = 16384,
    WEBSOCKET_ACCEPT_SIZE = 29,
    WEBSOCKET_HEADER_MAX = 10
};

/* Takes a message in pieces, which may be empty and needn't be UTF-8. */
typedef void websocket_reader(void *owner, const char *piece, size_t length, bool is_last);

struct websocket {
    /* Set by the owner, who zeroes the rest */
    websocket_reader *read;
    void *owner;

    char accept[WEBSOCKET_ACCEPT_SIZE]; /* what the answer to the upgrade must say */
    struct buf head;                    /* that answer so far */
    bool is_open;
    bool is_amid_message;

    uint8_t header[WEBSOCKET_HEADER_MAX]; /* of the frame that is coming in */
    size_t header_length;
    uint64_t payload_left;
    struct buf control; /* its payload, if it is a control frame */

    struct buf output;
    struct buf pong; /* for the latest ping alone, so that a flood of them takes no memory */
};

void websocket_clear(struct websocket *websocket);

/* Asks for the upgrade. Neither text may hold a space or a control character. */
void websocket_start(struct websocket *websocket, const char *host, const char *target);

/* Takes any bytes from the server, cut anywhere. After a fault it takes no more. */
MUST_USE enum fault websocket_receive(struct websocket *websocket, const char *bytes,
                                      size_t length);

/* Only once it is open. */
void websocket_send(struct websocket *websocket, const char *text, size_t length);

bool websocket_has_output(const struct websocket *websocket);

/* The bytes for the server, for the caller to clear. */
MUST_USE struct buf websocket_take_output(struct websocket *websocket);
