#include "net/channel.h"

#include "base/memory.h"
#include "net/tls.h"

#include <errno.h>
#include <sys/socket.h>

static void forget_address(struct channel *channel)
{
    websocket_clear(&channel->websocket);
    SSL_free(TAKE(channel->tls));
    buf_clear(&channel->unsent);
    channel->sent = 0;
}

static bool has_output(const struct channel *channel)
{
    return channel->sent < channel->unsent.length || websocket_has_output(&channel->websocket) ||
           (channel->tls && tls_has_output(channel->tls));
}

static void ask_for_upgrade(struct channel *channel)
{
    AUTO_FREE char *host = dial_host_header(&channel->dial);
    channel->websocket = (struct websocket){.read = channel->read, .owner = channel->owner};
    websocket_start(&channel->websocket, host, channel->url.path);
    channel->dial.stage = DIAL_ASKED;
}

static bool take_plain(struct channel *channel, const char *bytes, size_t length)
{
    struct dial *dial = &channel->dial;
    enum fault fault = websocket_receive(&channel->websocket, bytes, length);
    if (channel->websocket.is_open) {
        dial->stage = DIAL_OPEN;
        dial->deadline = NEVER;
    }
    if (!dial->fault)
        dial->fault = fault;
    return !dial->fault;
}

/* Moves the handshake on, and then reads. False if the session is over. */
static bool read_tls(struct channel *channel)
{
    char plain[SSL3_RT_MAX_PLAIN_LENGTH];
    for (;;) {
        size_t length;
        if (!tls_read(channel->tls, plain, sizeof plain, &length))
            return false;
        if (channel->dial.stage == DIAL_SECURING && SSL_is_init_finished(channel->tls))
            ask_for_upgrade(channel);
        if (length == 0)
            return true;
        if (!take_plain(channel, plain, length))
            return false;
    }
}

static bool on_connected(struct channel *channel)
{
    forget_address(channel);
    lws_set_timeout(channel->dial.wsi, NO_PENDING_TIMEOUT, 0);
    if (!channel->url.tls) {
        ask_for_upgrade(channel);
        return true;
    }
    channel->dial.stage = DIAL_SECURING;
    channel->tls = tls_session_new(channel->dial.net->tls, channel->url.host);
    return channel->tls && read_tls(channel);
}

static bool on_received(struct channel *channel, const char *bytes, size_t length)
{
    if (!channel->tls)
        return take_plain(channel, bytes, length);
    return tls_add_input(channel->tls, bytes, length) && read_tls(channel);
}

static bool refill(struct channel *channel)
{
    buf_clear(&channel->unsent);
    channel->sent = 0;
    channel->unsent = websocket_take_output(&channel->websocket);
    return !channel->tls || tls_exchange_output(channel->tls, &channel->unsent);
}

/* Not by lws_write(): while the library holds a part that didn't fit, it reads nothing. */
static bool on_writable(struct channel *channel)
{
    if (channel->sent == channel->unsent.length && !refill(channel))
        return false;
    ssize_t sent =
        send(lws_get_socket_fd(channel->dial.wsi), buf_text(&channel->unsent) + channel->sent,
             channel->unsent.length - channel->sent, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0)
        return errno == EAGAIN || errno == EINTR;
    channel->sent += (size_t)sent;
    return true;
}

static bool handle(void *owner, enum lws_callback_reasons reason, void *in, size_t length)
{
    struct channel *channel = owner;
    bool is_alive;
    if (reason == LWS_CALLBACK_RAW_CONNECTED)
        is_alive = on_connected(channel);
    else if (reason == LWS_CALLBACK_RAW_RX)
        is_alive = on_received(channel, in, length);
    else if (reason == LWS_CALLBACK_RAW_WRITEABLE)
        is_alive = on_writable(channel);
    else
        return true;
    if (is_alive && has_output(channel))
        lws_callback_on_writable(channel->dial.wsi);
    return is_alive;
}

void channel_init(struct channel *channel, const struct request *request, websocket_reader *read,
                  void *owner)
{
    *channel = (struct channel){.url = request->url, .read = read, .owner = owner};
    channel->dial = (struct dial){.net = request->net,
                                  .url = &channel->url,
                                  .allow_local = request->allow_local,
                                  .deadline = clock_ms() + request->net->setup.connect_ms,
                                  .handle = handle,
                                  .owner = channel};
}

void channel_clear(struct channel *channel)
{
    dial_clear(&channel->dial);
    forget_address(channel);
}

void channel_send(struct channel *channel, const struct buf *text)
{
    if (!channel->dial.wsi)
        return;
    websocket_send(&channel->websocket, text->data, text->length);
    lws_callback_on_writable(channel->dial.wsi);
}
