/* A client's connection from its start to its end, and what it does as a WebSocket. */
#include "net/server/peer.h"

#include "base/clock.h"
#include "base/memory.h"

#include <strings.h>

void peer_accept(struct server *server, int socket, const struct address *address, bool is_own)
{
    bool is_local = address_classify(address) == ADDRESS_LOOPBACK;
    struct client *client = is_local ? NULL : throttle_client(server->throttle, address);
    if (client && !crowd_enter(server, client)) {
        exchange_turn_away(socket);
        return;
    }
    struct lws *wsi = NULL;
    if (crowd_make_room(server))
        wsi = lws_adopt_socket_vhost(server->vhost, socket);
    else
        exchange_turn_away(socket);
    if (!wsi) {
        if (client)
            throttle_leave(client);
        return;
    }
    struct peer *peer = xmalloc(sizeof *peer);
    *peer = (struct peer){
        .server = server, .wsi = wsi, .is_own = is_own, .is_local = is_local, .client = client};
    outbox_init(&peer->outbox);
    LIST_INSERT_HEAD(&server->peers, peer, link);
    server->crowd.count++;
    lws_set_opaque_user_data(wsi, peer);
    exchange_await(peer);
}

static void peer_free(struct peer *peer)
{
    crowd_move(peer, PEER_DROPPED);
    if (peer->has_session)
        peer->server->setup.sockets.closed(peer->session);
    exchange_clear(peer);
    outbox_clear(&peer->outbox);
    lws_set_opaque_user_data(peer->wsi, NULL);
    LIST_REMOVE(peer, link);
    free(peer);
}

void peer_send(struct peer *peer, const char *text, size_t length)
{
    if (peer->outbox.bytes > peer->server->setup.limits.backlog_max)
        crowd_drop(peer);
    if (peer->stage == PEER_DROPPED)
        return;
    outbox_add(&peer->outbox, peer->wsi, text, length);
    crowd_weigh(peer);
}

bool peer_afford(struct peer *peer, enum cost cost)
{
    return peer->is_own || (peer->client && throttle_charge(peer->server->throttle, peer->client,
                                                            cost, clock_ms()));
}

bool reply_afford(struct reply *reply, enum cost cost)
{
    return peer_afford(reply->peer, cost);
}

size_t peer_backlog(const struct peer *peer)
{
    return peer->outbox.bytes;
}

void peer_hold(struct peer *peer, size_t bytes)
{
    peer->held = bytes;
    crowd_weigh(peer);
}

static void set_waits(struct peer *peer, bool is_paused, bool is_resting)
{
    bool was_reading = !peer->is_paused && !peer->is_resting;
    peer->is_paused = is_paused;
    peer->is_resting = is_resting;
    if (was_reading != (!is_paused && !is_resting))
        wire_set_reading(peer->wsi, !was_reading);
}

void peer_pause(struct peer *peer, bool is_paused)
{
    set_waits(peer, is_paused, peer->is_resting);
}

void peer_rest(struct peer *peer)
{
    set_waits(peer, peer->is_paused, true);
    lws_set_timer_usecs(peer->wsi, LWS_US_PER_SEC);
}

uint16_t peer_client(const struct peer *peer)
{
    return peer->client ? throttle_client_number(peer->server->throttle, peer->client) : 0;
}

bool peer_is_own(const struct peer *peer)
{
    return peer->is_own;
}

static bool take_input(struct peer *peer, const void *piece, size_t length, size_t most)
{
    if (peer->input.length + length > most)
        return false;
    buf_add(&peer->input, piece, length);
    crowd_weigh(peer);
    return peer->stage != PEER_DROPPED;
}

static bool receive(struct peer *peer, const void *piece, size_t length)
{
    const struct server_setup *setup = &peer->server->setup;
    if (!take_input(peer, piece, length, setup->limits.message_max))
        return false;
    if (lws_is_final_fragment(peer->wsi)) {
        crowd_move(peer, PEER_WEBSOCKET);
        setup->sockets.message(peer->session, buf_text(&peer->input), peer->input.length);
        buf_clear(&peer->input);
        crowd_weigh(peer);
    }
    return true;
}

static bool flush(struct peer *peer)
{
    if (!peer->has_session)
        return true;
    if (!outbox_flush(&peer->outbox, peer->wsi))
        return false;
    crowd_weigh(peer);
    if (peer->outbox.bytes == 0)
        peer->server->setup.sockets.drained(peer->session);
    return true;
}

bool peer_handle(struct peer *peer, enum lws_callback_reasons reason, void *in, size_t length)
{
    const struct server_setup *setup = &peer->server->setup;
    if (peer->stage == PEER_DROPPED && reason != LWS_CALLBACK_WSI_DESTROY)
        return false;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return exchange_begin(peer, in, length);
    case LWS_CALLBACK_HTTP_BODY:
        return peer->stage != PEER_RECEIVING ||
               take_input(peer, in, length, setup->limits.body_max);
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        return exchange_end_body(peer);
    case LWS_CALLBACK_TIMER:
        set_waits(peer, peer->is_paused, false);
        return peer->has_session || exchange_time_out(peer);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return setup->sockets.opened && strcasecmp(in, "websocket") == 0 &&
               exchange_name_client(peer);
    case LWS_CALLBACK_RAW_ADOPT: /* what the library makes of a CONNECT */
    case LWS_CALLBACK_RAW_RX:
        return false;
    case LWS_CALLBACK_ESTABLISHED:
        crowd_move(peer, PEER_WEBSOCKET);
        peer->has_session = true;
        peer->session = setup->sockets.opened(setup->sockets.context, peer);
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
