/*
 * The far end of a connection, which the test itself plays byte by byte on loopback. Whatever
 * doesn't go as the test says fails it.
 */
#pragma once

#include "base/buf.h"
#include "core/nostr/url.h"

#include <openssl/ssl.h>

enum {
    PUPPET_PATIENCE_MS = 20000
};

/* A socket that is bound, and refuses connections until puppet_listen(). Port 0 takes any. */
struct puppet {
    int socket;
    uint16_t port;
};

struct puppet puppet_bind(const char *address, uint16_t port);
struct puppet puppet_listen(void);
void puppet_clear(struct puppet *puppet);

/* Such as puppet_url(puppet, "ws://127.0.0.1", "/"). */
struct url puppet_url(uint16_t port, const char *origin, const char *path);

bool puppet_has_visitor(const struct puppet *puppet);

struct talk {
    int socket;
    SSL *tls;
    struct buf heard; /* the last head, body or frame */
};

struct talk talk_accept(const struct puppet *puppet);
struct talk talk_connect(uint16_t port);
void talk_clear(struct talk *talk);

/* Shakes hands as a TLS server. */
bool talk_secure(struct talk *talk, SSL_CTX *identity);

/* False if the other end has gone. */
bool talk_write(struct talk *talk, const void *bytes, size_t length);
void talk_say(struct talk *talk, const char *format, ...) PRINTF_LIKE(2, 3);

const char *talk_read(struct talk *talk, size_t length);
const char *talk_read_head(struct talk *talk);

/* Reads a response, and gives its status. The body is then in `heard`. */
int talk_read_response(struct talk *talk);

/* Waits for the other end to close, and is false if it sends anything first. */
bool talk_ends(struct talk *talk);

/* Answers a WebSocket upgrade, or asks for one. */
void talk_upgrade(struct talk *talk);
void talk_ask_upgrade(struct talk *talk);

enum opcode {
    OPCODE_MORE = 0x00,
    OPCODE_TEXT_START = 0x01,
    OPCODE_END = 0x80,
    OPCODE_TEXT = 0x81,
    OPCODE_PING = 0x89,
    OPCODE_PONG = 0x8a,
};

/* Appends a frame. A client's is masked. */
void frame_add(struct buf *out, enum opcode opcode, bool masked, const char *bytes, size_t length);

/* Sends a text frame, as a server or as a client. */
void talk_send(struct talk *talk, const char *format, ...) PRINTF_LIKE(2, 3);
void talk_send_masked(struct talk *talk, const char *text);

const char *talk_receive(struct talk *talk, enum opcode opcode);
