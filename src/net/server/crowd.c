/*
 * Who gives way when connections or memory run out. An honest request arrives whole at once, so it
 * is never the one that has kept the server waiting longest.
 */
#include "net/server/peer.h"

void crowd_init(struct crowd *crowd)
{
    TAILQ_INIT(&crowd->requests.peers);
    TAILQ_INIT(&crowd->websockets.peers);
}

void crowd_move(struct peer *peer, enum peer_stage stage)
{
    struct crowd *crowd = &peer->server->crowd;
    if (peer->stage == PEER_DROPPED)
        return;
    if (peer->line) {
        TAILQ_REMOVE(&peer->line->peers, peer, place);
        TAKE(peer->line)->count--;
    }
    peer->stage = stage;
    if (stage == PEER_DROPPED) {
        crowd->count--;
        crowd->bytes -= peer->bytes;
        if (peer->client)
            throttle_leave(TAKE(peer->client));
    } else if (stage != PEER_PARKED && !peer->is_own) {
        peer->line = stage == PEER_WEBSOCKET ? &crowd->websockets : &crowd->requests;
        TAILQ_INSERT_TAIL(&peer->line->peers, peer, place);
        peer->line->count++;
    }
}

void crowd_drop(struct peer *peer)
{
    crowd_move(peer, PEER_DROPPED);
    outbox_clear(&peer->outbox);
    shutdown(lws_get_socket_fd(peer->wsi), SHUT_RDWR);
    lws_set_timeout(peer->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}

/* From the longer line, so that a crowd of one sort doesn't push out the other. */
bool crowd_make_room(struct server *server)
{
    struct crowd *crowd = &server->crowd;
    if (crowd->count < server->setup.limits.connections_max)
        return true;
    struct wait_line *line =
        crowd->websockets.count > crowd->requests.count ? &crowd->websockets : &crowd->requests;
    if (line->count == 0)
        return false;
    crowd_drop(TAILQ_FIRST(&line->peers));
    return true;
}

static struct peer *first_of(const struct wait_line *line, const struct client *client)
{
    struct peer *peer;
    TAILQ_FOREACH (peer, &line->peers, place)
        if (peer->client == client)
            break;
    return peer;
}

/* Several people may share an address, so the same holds within one client. */
bool crowd_enter(struct server *server, struct client *client)
{
    if (throttle_enter(server->throttle, client))
        return true;
    struct peer *idler = first_of(&server->crowd.requests, client);
    if (!idler)
        idler = first_of(&server->crowd.websockets, client);
    if (idler)
        crowd_drop(idler);
    return throttle_enter(server->throttle, client);
}

void crowd_weigh(struct peer *peer)
{
    struct server *server = peer->server;
    if (peer->stage == PEER_DROPPED || peer->is_own)
        return;
    /* The library keeps what the socket didn't take of the last message, and won't say how much. */
    size_t bytes = peer->input.capacity + peer->outbox.bytes + peer->held +
                   (lws_partial_buffered(peer->wsi) ? WIRE_BUFFER_SIZE : 0);
    server->crowd.bytes = server->crowd.bytes - peer->bytes + bytes;
    peer->bytes = bytes;
    while (server->crowd.bytes > server->setup.limits.memory_max) {
        struct peer *heaviest = NULL;
        struct peer *each;
        LIST_FOREACH (each, &server->peers, link)
            if (each->stage != PEER_DROPPED && (!heaviest || each->bytes >= heaviest->bytes))
                heaviest = each;
        if (!heaviest)
            break;
        crowd_drop(heaviest);
    }
}
