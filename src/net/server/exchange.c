/* One HTTP request and its answer. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "net/server/peer.h"

#include <unistd.h>

enum {
    LINGER_S = 2,
    STATUS_BUSY = 429
};

static const char busy[] = "{\"error\":\"busy\"}";
static const char bad_request[] = "{\"error\":\"bad_request\"}";

bool http_parameter(const struct http_request *request, const char *name, char *value, size_t size)
{
    const char *found = NULL;
    for (size_t i = 0; i < request->parameter_count; i++) {
        const char *parameter = request->parameters[i];
        if (!text_starts_with(parameter, name) || parameter[strlen(name)] != '=')
            continue;
        if (found)
            return false;
        found = parameter + strlen(name) + 1;
    }
    if (!found || strlen(found) >= size)
        return false;
    memcpy(value, found, strlen(found) + 1);
    return true;
}

/* The library's own time-outs start again with each byte, so a trickle would never end. */
static void set_deadline(struct peer *peer, int seconds)
{
    lws_set_timer_usecs(peer->wsi, seconds * LWS_US_PER_SEC);
}

void exchange_await(struct peer *peer)
{
    crowd_move(peer, PEER_WAITING);
    set_deadline(peer, peer->server->setup.limits.receive_s);
}

static void forget_reply(struct peer *peer)
{
    if (peer->reply)
        TAKE(peer->reply)->peer = NULL;
}

void exchange_clear(struct peer *peer)
{
    forget_reply(peer);
    for (size_t i = 0; i < peer->request.parameter_count; i++)
        free(peer->request.parameters[i]);
    free(peer->request.parameters);
    free(peer->request.path);
    peer->request = (struct http_request){0};
    buf_clear(&peer->input);
    crowd_weigh(peer);
    if (peer->is_local && peer->client)
        throttle_leave(TAKE(peer->client));
}

/* The socket isn't read meanwhile: the library would spin on whatever came, or on its end. */
static struct reply *park(struct peer *peer)
{
    forget_reply(peer);
    crowd_move(peer, PEER_PARKED);
    peer->reply = reply_new(peer->server->replies, peer);
    wire_set_reading(peer->wsi, false);
    set_deadline(peer, peer->server->setup.limits.answer_s);
    return peer->reply;
}

/* The library keeps each parameter, and each line of a repeated header, as a fragment. */
static char *fragment(struct peer *peer, enum lws_token_indexes token, int index)
{
    char text[WIRE_HEADERS_MAX];
    if (!lws_hdr_total_length(peer->wsi, token) ||
        lws_hdr_copy_fragment(peer->wsi, text, sizeof text, token, index) < 0)
        return NULL;
    return xstrdup(text);
}

static char *last_fragment(struct peer *peer, enum lws_token_indexes token)
{
    char *last = NULL;
    char *next;
    for (int index = 0; (next = fragment(peer, token, index)); index++) {
        free(last);
        last = next;
    }
    return last;
}

/* Behind a proxy, a client's connections are its requests under way, and its WebSockets. */
bool exchange_name_client(struct peer *peer)
{
    if (peer->client)
        return true;
    struct throttle *throttle = peer->server->throttle;
    AUTO_FREE char *header = last_fragment(peer, WSI_TOKEN_X_FORWARDED_FOR);
    struct client *client =
        header ? throttle_forwarded_client(throttle, header) : throttle_unnamed_client(throttle);
    if (crowd_enter(peer->server, client))
        peer->client = client;
    return peer->client != NULL;
}

static void dispatch(struct peer *peer)
{
    const struct server_setup *setup = &peer->server->setup;
    peer->request.body = buf_text(&peer->input);
    peer->request.body_length = peer->input.length;
    setup->request(setup->context, &peer->request, park(peer));
}

static bool has_header(const struct peer *peer, enum lws_token_indexes token)
{
    return lws_hdr_total_length(peer->wsi, token) > 0;
}

/* The status with which to refuse a request for its method or its length, or 0. */
static int judge_head(struct peer *peer)
{
    bool posts = peer->request.method == HTTP_POST;
    if (!posts && !has_header(peer, WSI_TOKEN_GET_URI))
        return HTTP_STATUS_METHOD_NOT_ALLOWED;
    AUTO_FREE char *stated = fragment(peer, WSI_TOKEN_HTTP_CONTENT_LENGTH, 0);
    AUTO_FREE char *again = fragment(peer, WSI_TOKEN_HTTP_CONTENT_LENGTH, 1);
    if (has_header(peer, WSI_TOKEN_HTTP_TRANSFER_ENCODING) || (posts && !stated))
        return HTTP_STATUS_LENGTH_REQUIRED;
    int64_t length = 0;
    if (again || (stated && !text_to_int(stated, posts ? INT64_MAX : 0, &length)))
        return HTTP_STATUS_BAD_REQUEST;
    return (size_t)length > peer->server->setup.limits.body_max ? HTTP_STATUS_REQ_ENTITY_TOO_LARGE
                                                                : 0;
}

static bool asks_to_keep_alive(struct peer *peer)
{
    AUTO_FREE char *version = fragment(peer, WSI_TOKEN_HTTP, 0);
    AUTO_FREE char *wish = fragment(peer, WSI_TOKEN_CONNECTION, 0);
    return version && strcasecmp(version, "HTTP/1.1") == 0 &&
           !(wish && strcasecmp(wish, "close") == 0);
}

bool exchange_begin(struct peer *peer, const char *path, size_t length)
{
    if (peer->stage != PEER_WAITING)
        return false;
    struct http_request *request = &peer->request;
    request->method = has_header(peer, WSI_TOKEN_POST_URI) ? HTTP_POST : HTTP_GET;
    request->path = xstrndup(path, length);
    AUTO_FREE char *accepted = fragment(peer, WSI_TOKEN_HTTP_ACCEPT, 0);
    request->asks_about_relay = accepted && strstr(accepted, "application/nostr+json");
    char *parameter;
    while ((parameter = fragment(peer, WSI_TOKEN_HTTP_URI_ARGS, (int)request->parameter_count)))
        ARRAY_PUSH(request->parameters, request->parameter_count, parameter);

    int refusal = judge_head(peer);
    peer->keeps_alive = !refusal && asks_to_keep_alive(peer);
    peer->has_unread_body = request->method == HTTP_POST;
    if (refusal)
        reply_send(park(peer), refusal, bad_request);
    else if (!exchange_name_client(peer))
        reply_send(park(peer), STATUS_BUSY, busy);
    else if (request->method == HTTP_POST)
        crowd_move(peer, PEER_RECEIVING);
    else
        dispatch(peer);
    return true;
}

bool exchange_end_body(struct peer *peer)
{
    peer->has_unread_body = false;
    if (peer->stage == PEER_RECEIVING)
        dispatch(peer);
    return peer->stage != PEER_ANSWERED;
}

bool exchange_time_out(struct peer *peer)
{
    if (peer->stage != PEER_PARKED)
        return false;
    reply_send(park(peer), HTTP_STATUS_SERVICE_UNAVAILABLE, busy);
    return true;
}

static void format_answer(struct buf *out, int status, const char *json, bool keeps_alive)
{
    buf_addf(out,
             "HTTP/1.1 %d \r\nContent-Type: application/json\r\nContent-Length: %zu\r\n"
             "Access-Control-Allow-Origin: *\r\n"
             "Date: %s\r\nCache-Control: no-store\r\nConnection: %s\r\n\r\n%s",
             status, strlen(json), clock_to_http(clock_now()).text,
             keeps_alive ? "keep-alive" : "close", json);
}

void exchange_turn_away(int socket)
{
    SCOPED(buf) answer = {0};
    format_answer(&answer, STATUS_BUSY, busy, false);
    send(socket, answer.data, answer.length, MSG_NOSIGNAL);
    close(socket);
}

/*
 * libwebsockets 4.1 loops for ever on a POST that was pipelined, so a client that sends ahead is
 * made to reconnect. The library only tells whether any socket has input in store; closing an
 * innocent one costs it a new connection.
 */
static bool may_have_sent_ahead(const struct peer *peer)
{
    return lws_service_adjust_timeout(peer->server->context, 1, 0) == 0;
}

/* Closing with unread input would reset the connection, and could take the answer with it. */
static void linger(struct peer *peer)
{
    shutdown(lws_get_socket_fd(peer->wsi), SHUT_WR);
    set_deadline(peer, LINGER_S);
}

void exchange_answer(struct peer *peer, int status, const char *json)
{
    exchange_clear(peer);
    if (peer->stage == PEER_DROPPED)
        return;
    crowd_move(peer, PEER_ANSWERED);
    wire_set_reading(peer->wsi, true);
    bool keeps_alive = peer->keeps_alive && !may_have_sent_ahead(peer);
    SCOPED(buf) answer = {0};
    format_answer(&answer, status, json, keeps_alive);

    /* If part of it is still in store, closing sends that first. */
    bool is_out =
        wire_write(peer->wsi, answer.data, answer.length) && !lws_partial_buffered(peer->wsi);
    if (is_out && peer->has_unread_body)
        linger(peer);
    else if (is_out && keeps_alive && lws_http_transaction_completed(peer->wsi) == 0)
        exchange_await(peer);
    else
        wire_close(peer->wsi);
}
