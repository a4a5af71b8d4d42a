#include "net/client/channel.h"

#include "base/memory.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10,
    TURN_BYTES = 256 << 10, /* so that one busy socket doesn't keep the others waiting */
};

static int start_connecting(int socket, const struct address *address, uint16_t port)
{
    if (address_is_ipv4(address)) {
        struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(port)};
        memcpy(&to.sin_addr, address->bytes + ADDRESS_SIZE - sizeof to.sin_addr,
               sizeof to.sin_addr);
        return connect(socket, (const struct sockaddr *)&to, sizeof to);
    }
    struct sockaddr_in6 to = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    memcpy(&to.sin6_addr, address->bytes, ADDRESS_SIZE);
    return connect(socket, (const struct sockaddr *)&to, sizeof to);
}

void channel_open(struct channel *channel, const struct address *address, uint16_t port, SSL *tls)
{
    int family = address_is_ipv4(address) ? AF_INET : AF_INET6;
    int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    *channel = (struct channel){.stage = CHANNEL_CONNECTING, .socket = fd, .tls = tls};
    channel->has_ended = fd < 0 ||
                         setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
                         (start_connecting(fd, address, port) != 0 && errno != EINPROGRESS) ||
                         (tls && !SSL_set_fd(tls, fd));
}

void channel_clear(struct channel *channel)
{
    if (channel->tls && channel->stage == CHANNEL_OPEN && !channel->has_ended)
        SSL_shutdown(channel->tls);
    SSL_free(channel->tls);
    if (channel->stage != CHANNEL_NONE && channel->socket >= 0)
        close(channel->socket);
    buf_clear(&channel->input);
    buf_clear(&channel->output);
    *channel = (struct channel){0};
}

/* Gives the bytes that a call has moved. With none, either the socket is busy or it is over. */
static size_t settle(struct channel *channel, ssize_t result)
{
    if (result > 0)
        return (size_t)result;
    if (!channel->tls) {
        channel->has_ended |= result == 0 || (errno != EAGAIN && errno != EINTR);
        return 0;
    }
    int why = SSL_get_error(channel->tls, (int)result);
    channel->tls_must_write |= why == SSL_ERROR_WANT_WRITE;
    channel->has_ended |= why != SSL_ERROR_WANT_READ && why != SSL_ERROR_WANT_WRITE;
    ERR_clear_error();
    return 0;
}

static void read_some(struct channel *channel)
{
    char room[READ_SIZE];
    for (size_t total = 0; channel->is_ready && total < TURN_BYTES;) {
        size_t got = settle(channel, channel->tls ? SSL_read(channel->tls, room, sizeof room)
                                                  : recv(channel->socket, room, sizeof room, 0));
        buf_add(&channel->input, room, got);
        total += got;
        /* TLS gives one record at a time, and may hold more than poll() knows of. */
        channel->is_ready = channel->tls ? got > 0 : got == sizeof room;
    }
}

void channel_advance(struct channel *channel)
{
    if (!channel->is_ready || channel->has_ended)
        return;
    channel->tls_must_write = false;
    ERR_clear_error();
    if (channel->stage == CHANNEL_CONNECTING) {
        int failure = 0;
        getsockopt(channel->socket, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
        channel->has_ended = failure != 0;
        if (!failure)
            channel->stage = channel->tls ? CHANNEL_SECURING : CHANNEL_OPEN;
        channel->is_ready = channel->stage == CHANNEL_SECURING;
    }
    if (channel->stage == CHANNEL_SECURING) {
        channel->is_ready = settle(channel, SSL_connect(channel->tls)) > 0;
        if (channel->is_ready)
            channel->stage = CHANNEL_OPEN;
    } else if (!channel->is_paused) {
        read_some(channel);
    }
}

static void drop_start(struct buf *buf, size_t length)
{
    if (length == 0)
        return;
    memmove(buf->data, buf->data + length, buf->length - length);
    buf_truncate(buf, buf->length - length);
}

void channel_consume(struct channel *channel, size_t length)
{
    drop_start(&channel->input, length);
}

void channel_flush(struct channel *channel)
{
    struct buf *output = &channel->output;
    size_t written = channel->stage == CHANNEL_OPEN && !channel->has_ended;
    while (written > 0 && channel->sent < output->length) {
        const char *rest = output->data + channel->sent;
        size_t length = min_size(output->length - channel->sent, INT32_MAX);
        written = settle(channel, channel->tls ? SSL_write(channel->tls, rest, (int)length)
                                               : send(channel->socket, rest, length, 0));
        channel->sent += written;
    }
    if (2 * channel->sent >= output->length) {
        drop_start(output, channel->sent);
        channel->sent = 0;
    }
}

bool channel_has_work(const struct channel *channel)
{
    return channel->has_ended || (channel->is_ready && !channel->is_paused);
}

struct pollfd channel_interest(const struct channel *channel)
{
    bool writes = channel->stage == CHANNEL_CONNECTING || channel->tls_must_write ||
                  (channel->stage == CHANNEL_OPEN && channel->output.length > 0);
    short events = (short)((writes ? POLLOUT : 0) | (channel->is_paused ? 0 : POLLIN));
    bool waits = channel->stage != CHANNEL_NONE && events;
    return (struct pollfd){.fd = waits ? channel->socket : -1, .events = events};
}
