/* A TCP connection, with TLS or without, that never blocks. For the net's thread. */
#pragma once

#include "base/buf.h"
#include "net/socket/guard.h"

#include <openssl/ssl.h>
#include <poll.h>

enum channel_stage {
    CHANNEL_NONE,
    CHANNEL_CONNECTING,
    CHANNEL_SECURING,
    CHANNEL_OPEN,
};

/* `{0}` is none. */
struct channel {
    enum channel_stage stage;
    bool has_ended;    /* at that stage; `input` may still hold what came before */
    bool is_paused;    /* set by the owner: nothing is read */
    struct buf input;  /* of which the owner takes the start, by channel_consume() */
    struct buf output; /* to which the owner adds */

    int socket;
    SSL *tls;
    size_t sent;
    bool is_ready;       /* since it was last found to have nothing */
    bool tls_must_write; /* before it can go on */
};

/* Takes `tls`, which may be NULL. */
void channel_open(struct channel *channel, const struct address *address, uint16_t port, SSL *tls);
void channel_clear(struct channel *channel);

/* Connects, shakes hands and reads, as far as it can and for no longer than is fair to others. */
void channel_advance(struct channel *channel);
void channel_consume(struct channel *channel, size_t length);

/* Sends as much of the output as the socket takes. */
void channel_flush(struct channel *channel);

/* Whether it has more to read, or an end to report, without waiting. */
bool channel_has_work(const struct channel *channel);

/* What it waits for. Set `is_ready` when that has happened. */
struct pollfd channel_interest(const struct channel *channel);
