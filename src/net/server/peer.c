/* A client's connection from its start to its end, and what it does as a WebSocket. */
#include "net/server/peer.h"

#include "base/memory.h"

#include <strings.h>

void peer_accept(struct server *server, int socket, const struct address *address)
{
    bool is_local = address_classify(address) == ADDRESS_LOOPBACK;
    struct client *client = is_local ? NULL : throttle_client(server->throttle, address);
    if (server->peer_count >= server->setup.limits.connections_max ||
        (client && !throttle_enter(server->throttle, client))) {
        exchange_turn_away(socket);
        return;
    }
    struct lws *wsi = lws_adopt_socket_vhost(server->vhost, socket);
    if (!wsi) {
        if (client)
            throttle_leave(client);
        return;
    }
    struct peer *peer = xmalloc(sizeof *peer);
    *peer = (struct peer){.server = server, .wsi = wsi, .is_local = is_local, .client = client};
    outbox_init(&peer->outbox);
    LIST_INSERT_HEAD(&server->peers, peer, link);
    server->peer_count++;
    lws_set_opaque_user_data(wsi, peer);
    exchange_await(peer);
}

static bool is_websocket(const struct peer *peer)
{
    return peer->stage == PEER_WEBSOCKET || peer->stage == PEER_DROPPED;
}

static void peer_free(struct peer *peer)
{
    if (is_websocket(peer)) {
        peer->stage = PEER_DROPPED;
        peer->server->setup.handlers.closed(peer->session);
    }
    exchange_clear(peer);
    if (peer->client)
        throttle_leave(peer->client);
    outbox_clear(&peer->outbox);
    lws_set_opaque_user_data(peer->wsi, NULL);
    LIST_REMOVE(peer, link);
    peer->server->peer_count--;
    free(peer);
}

void peer_send(struct peer *peer, const char *text, size_t length)
{
    if (peer->stage == PEER_DROPPED)
        return;
    if (peer->outbox.bytes <= peer->server->setup.limits.backlog_max) {
        outbox_add(&peer->outbox, peer->wsi, text, length);
        return;
    }
    peer->stage = PEER_DROPPED;
    lws_set_timeout(peer->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}

size_t peer_backlog(const struct peer *peer)
{
    return peer->outbox.bytes;
}

static bool take_input(struct peer *peer, const void *piece, size_t length)
{
    if (peer->input.length + length > peer->server->setup.limits.body_max)
        return false;
    buf_add(&peer->input, piece, length);
    return true;
}

static bool receive(struct peer *peer, const void *piece, size_t length)
{
    if (peer->stage == PEER_DROPPED || !take_input(peer, piece, length))
        return false;
    if (lws_is_final_fragment(peer->wsi)) {
        peer->server->setup.handlers.message(peer->session, buf_text(&peer->input),
                                             peer->input.length);
        buf_truncate(&peer->input, 0);
    }
    return true;
}

static bool flush(struct peer *peer)
{
    if (!outbox_flush(&peer->outbox, peer->wsi))
        return false;
    if (peer->outbox.bytes == 0)
        peer->server->setup.handlers.drained(peer->session);
    return true;
}

bool peer_handle(struct peer *peer, enum lws_callback_reasons reason, void *in, size_t length)
{
    const struct server_setup *setup = &peer->server->setup;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return exchange_begin(peer, in, length);
    case LWS_CALLBACK_HTTP_BODY:
        return peer->stage != PEER_RECEIVING || take_input(peer, in, length);
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        return exchange_end_body(peer);
    case LWS_CALLBACK_TIMER:
        return is_websocket(peer) || exchange_time_out(peer);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return setup->handlers.opened && strcasecmp(in, "websocket") == 0;
    case LWS_CALLBACK_RAW_ADOPT: /* what the library makes of a CONNECT */
    case LWS_CALLBACK_RAW_RX:
        return false;
    case LWS_CALLBACK_ESTABLISHED:
        peer->stage = PEER_WEBSOCKET;
        peer->session = setup->handlers.opened(setup->context, peer);
        return true;
    case LWS_CALLBACK_RECEIVE:
        return receive(peer, in, length);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return flush(peer);
    case LWS_CALLBACK_WSI_DESTROY:
        peer_free(peer);
        return true;
    default:
        return true;
    }
}
