#include "net/client/connection.h"

#include "base/memory.h"
#include "base/thread.h"
#include "net/client/dial.h"
#include "net/client/frame.h"
#include "net/client/websocket.h"

enum {
    STATUS_BUSY = 429,
    /* What a skipped frame counts for beyond its bytes, so that empty ones add up too. */
    STRAY_FRAME_COST = 256,
    /* What an answer may hold beyond its filters' limits, since some relays ignore them. */
    SLACK_BYTES = 16 << 20,
    /* After so long a silence a relay is pinged, and dropped unless it soon says something. */
    QUIET_MS = 300000,
    PONG_MS = 10000,
};

struct connection {
    LIST_ENTRY(connection) link;
    struct url url;
    bool allow_local;
    struct dial dial;
    struct response upgrade;
    struct websocket *websocket; /* once the upgrade has been asked for */
    bool is_open;
    bool is_pinged;
    int64_t heard_ms;

    struct request_list unsent;
    struct request_list publications; /* that wait for their OK */
    struct request_list subscriptions;
    size_t subscription_count;
    int64_t last_subscription;

    struct buf challenge; /* NIP-42: the relay's last */
    size_t stray_bytes;

    bool has_filled_mailbox;
    int64_t paused_at;
    int64_t idle_deadline;
};

static void send_text(struct connection *connection, const struct buf *text)
{
    websocket_write(connection->websocket, WSLAY_TEXT_FRAME, text->data, text->length);
}

static void subscribe(struct connection *connection, struct request *request)
{
    SCOPED(buf) text = {0};
    request->subscription = ++connection->last_subscription;
    buf_addf(&text, "[\"%s\",\"%lld\",%s]",
             request->type == REQUEST_RECONCILIATION ? "NEG-OPEN" : "REQ",
             (long long)request->subscription, buf_text(&request->payload));
    send_text(connection, &text);
    TAILQ_INSERT_TAIL(&connection->subscriptions, request, link);
    connection->subscription_count++;
}

/* The caller still has to end the request. */
static void unsubscribe(struct connection *connection, struct request *request)
{
    SCOPED(buf) text = {0};
    buf_addf(&text, "[\"%s\",\"%lld\"]",
             request->type == REQUEST_RECONCILIATION ? "NEG-CLOSE" : "CLOSE",
             (long long)request->subscription);
    /* A relay that lacks NIP-77 would complain of the closing too. */
    if (request->type != REQUEST_RECONCILIATION || request->is_live)
        send_text(connection, &text);
    TAILQ_REMOVE(&connection->subscriptions, request, link);
    connection->subscription_count--;
}

static struct message with_challenge(const struct connection *connection, enum message_type type,
                                     enum fault fault)
{
    struct message message = {.type = type, .fault = fault};
    if (connection->challenge.length > 0)
        buf_add(&message.body, connection->challenge.data, connection->challenge.length);
    return message;
}

static void fail_subscription(struct connection *connection, struct request *request,
                              enum fault fault)
{
    unsubscribe(connection, request);
    request_end(request, with_challenge(connection, MESSAGE_FAULT, fault));
}

static void send_unsent(struct connection *connection)
{
    struct request *next;
    for (struct request *request = TAILQ_FIRST(&connection->unsent); request; request = next) {
        next = TAILQ_NEXT(request, link);
        if (request->type == REQUEST_PUBLICATION) {
            TAILQ_REMOVE(&connection->unsent, request, link);
            TAILQ_INSERT_TAIL(&connection->publications, request, link);
            send_text(connection, &request->payload);
        } else if (connection->subscription_count < SUBSCRIPTIONS_MAX) {
            TAILQ_REMOVE(&connection->unsent, request, link);
            subscribe(connection, request);
        }
    }
}

static bool is_past_limits(const struct request *request)
{
    return request->events > request->expected + request->filter_count * FILTER_LIMIT_MAX ||
           request->bytes > request->expected * EVENT_SIZE_MAX + SLACK_BYTES;
}

static void route_event(struct connection *connection, struct request *request,
                        const struct frame *frame)
{
    request->events++;
    request->bytes += frame->event_length;
    if (!request->is_live && is_past_limits(request)) {
        fail_subscription(connection, request, FAULT_FLOOD);
        return;
    }
    struct message message = {.type = MESSAGE_EVENT};
    buf_add(&message.body, frame->event, frame->event_length);
    if (request_deliver(request, message))
        connection->has_filled_mailbox = true;
}

static bool route_ranges(struct connection *connection, struct request *request,
                         const struct frame *frame)
{
    if (request->type != REQUEST_RECONCILIATION)
        return false;
    request->is_live = true;
    struct message message = {.type = MESSAGE_RANGES};
    buf_add(&message.body, frame->event, frame->event_length);
    connection->has_filled_mailbox |= request_deliver(request, message);
    return true;
}

static bool route_end_of_stored(struct connection *connection, struct request *request)
{
    if (request->is_live)
        return false;
    request->is_live = true;
    if (request->type == REQUEST_QUERY) {
        unsubscribe(connection, request);
        request_end(request, with_challenge(connection, MESSAGE_EOSE, FAULT_NONE));
    } else {
        request_deliver(request, with_challenge(connection, MESSAGE_EOSE, FAULT_NONE));
    }
    return true;
}

static bool route_verdict(struct connection *connection, const struct frame *frame)
{
    struct request *request;
    TAILQ_FOREACH (request, &connection->publications, link)
        if (digest_equal(&request->event_id, &frame->id))
            break;
    if (!request)
        return false;
    TAILQ_REMOVE(&connection->publications, request, link);
    request_end(
        request,
        (struct message){.type = MESSAGE_OK, .accepted = frame->accepted, .fault = frame->refusal});
    return true;
}

static struct request *find_subscription(struct connection *connection, int64_t number)
{
    struct request *request;
    TAILQ_FOREACH (request, &connection->subscriptions, link)
        if (request->subscription == number)
            return request;
    return NULL;
}

/*
 * A NOTICE names no request, and some relays follow it with an EOSE for what they didn't look up.
 * So no answer that is under way counts. It may be a mere greeting: each is asked for once more.
 */
static void heed_notice(struct connection *connection, enum fault fault)
{
    struct request *next;
    struct request *request;
    for (request = TAILQ_FIRST(&connection->subscriptions); request; request = next) {
        next = TAILQ_NEXT(request, link);
        if (request->is_live)
            continue;
        unsubscribe(connection, request);
        if (request->was_doubted || fault == FAULT_RATE_LIMITED) {
            request_fail(request, fault);
        } else {
            request->was_doubted = true;
            request->events = request->bytes = 0;
            TAILQ_INSERT_TAIL(&connection->unsent, request, link);
        }
    }
    while (fault == FAULT_RATE_LIMITED && (request = TAILQ_FIRST(&connection->publications))) {
        TAILQ_REMOVE(&connection->publications, request, link);
        request_fail(request, fault);
    }
}

/* False if the frame is for nobody. */
static bool route(struct connection *connection, const char *text, size_t length)
{
    struct frame frame = frame_parse(text, length);
    if (frame.type == FRAME_OK)
        return route_verdict(connection, &frame);
    if (frame.type == FRAME_AUTH) {
        buf_truncate(&connection->challenge, 0);
        buf_add(&connection->challenge, frame.event, frame.event_length);
        return false;
    }
    if (frame.type == FRAME_NOTICE) {
        heed_notice(connection, frame.refusal);
        return false;
    }
    struct request *request = find_subscription(connection, frame.subscription);
    if (frame.type == FRAME_OTHER || !request)
        return false;
    request->may_resend = false;
    if (frame.type == FRAME_RANGES)
        return route_ranges(connection, request, &frame);
    if (frame.type == FRAME_EOSE)
        return route_end_of_stored(connection, request);
    if (frame.type == FRAME_EVENT)
        route_event(connection, request, &frame);
    else
        fail_subscription(connection, request, frame.refusal);
    return true;
}

static void receive(struct connection *connection)
{
    struct channel *channel = &connection->dial.channel;
    websocket_feed(connection->websocket, channel->input.data, channel->input.length);
    for (struct websocket_piece piece;
         !connection->dial.fault && (piece = websocket_next(connection->websocket)).type;) {
        connection->stray_bytes += piece.size + STRAY_FRAME_COST;
        if (piece.type == PIECE_END)
            connection->dial.fault = FAULT_DROPPED;
        else if (piece.type == PIECE_MESSAGE && route(connection, piece.text, piece.length))
            connection->stray_bytes = 0;
        else if (connection->stray_bytes > STRAY_BYTES_MAX)
            connection->dial.fault = FAULT_FLOOD;
    }
    if (channel->input.length > 0 || channel->is_paused) {
        connection->heard_ms = clock_ms();
        connection->is_pinged = false;
    }
    channel_consume(channel, channel->input.length);
}

static void upgrade(struct connection *connection)
{
    struct dial *dial = &connection->dial;
    struct channel *channel = &dial->channel;
    struct response *response = &connection->upgrade;
    if (!connection->websocket) {
        dial_begin_request(dial, "GET", connection->url.path);
        connection->websocket = websocket_new(&channel->output);
    }
    if (channel->input.length > 0)
        channel_consume(channel,
                        response_read(response, channel->input.data, channel->input.length));
    if (response->stage == RESPONSE_HEAD)
        return;
    connection->is_open = websocket_is_accepted(connection->websocket, response);
    if (!connection->is_open)
        dial->fault = response->status == STATUS_BUSY ? FAULT_BUSY : FAULT_PROTOCOL;
    dial->deadline = NEVER;
    connection->heard_ms = clock_ms();
}

/* Gives the time at which to look again. */
static int64_t check_pulse(struct connection *connection)
{
    int64_t due = connection->heard_ms + (connection->is_pinged ? PONG_MS : QUIET_MS);
    if (clock_ms() < due)
        return due;
    if (connection->is_pinged)
        connection->dial.fault = FAULT_DROPPED;
    websocket_write(connection->websocket, WSLAY_PING, "", 0);
    connection->heard_ms = clock_ms();
    connection->is_pinged = true;
    return 0;
}

static bool find_side_door(struct net *net, const struct url *relay, struct url *door)
{
    LOCKED(&net->lock);
    *door = net->side_door;
    return door->port && url_equal(relay, &net->rerouted);
}

static struct connection *connection_new(struct net *net, const struct request *request)
{
    struct connection *connection = xcalloc(1, sizeof *connection);
    connection->url = request->url;
    connection->allow_local = request->allow_local;
    struct url door;
    bool is_own = find_side_door(net, &request->url, &door);
    dial_start(&connection->dial, net, is_own ? &door : &request->url,
               is_own || request->allow_local, clock_ms() + net->setup.connect_ms);
    TAILQ_INIT(&connection->unsent);
    TAILQ_INIT(&connection->publications);
    TAILQ_INIT(&connection->subscriptions);
    LIST_INSERT_HEAD(&net->connections, connection, link);
    return connection;
}

/* The rights must be the same, or a request could ride on a connection that it may not open. */
static struct connection *find_connection(struct net *net, const struct request *request)
{
    struct connection *connection;
    LIST_FOREACH (connection, &net->connections, link)
        if (connection->allow_local == request->allow_local &&
            url_equal(&connection->url, &request->url))
            return connection;
    return NULL;
}

static void enqueue(struct net *net, struct request *request)
{
    struct connection *connection = find_connection(net, request);
    if (!connection)
        connection = connection_new(net, request);
    request->may_resend = connection->is_open;
    connection->idle_deadline = NEVER;
    TAILQ_INSERT_TAIL(&connection->unsent, request, link);
}

static void connection_end(struct connection *connection, enum fault fault)
{
    struct request_list *requests = &connection->publications;
    TAILQ_CONCAT(requests, &connection->subscriptions, link);
    TAILQ_CONCAT(requests, &connection->unsent, link);
    LIST_REMOVE(connection, link);
    dial_clear(&connection->dial);

    struct request *next;
    for (struct request *request = TAILQ_FIRST(requests); request; request = next) {
        next = TAILQ_NEXT(request, link);
        if (fault == FAULT_DROPPED && request->may_resend && request_is_wanted(request))
            enqueue(connection->dial.net, request);
        else
            request_fail(request, fault);
    }
    response_clear(&connection->upgrade);
    websocket_free(connection->websocket);
    buf_clear(&connection->challenge);
    free(connection);
}

static void send_ranges(struct connection *connection, const struct request *ranges)
{
    SCOPED(buf) text = {0};
    struct request *request;
    TAILQ_FOREACH (request, &connection->subscriptions, link)
        if (request->mailbox == ranges->mailbox && request->ticket == ranges->continues)
            break;
    if (!request)
        return;
    buf_addf(&text, "[\"NEG-MSG\",\"%lld\",%s]", (long long)request->subscription,
             buf_text(&ranges->payload));
    send_text(connection, &text);
}

void connections_add(struct net *net, struct request *request)
{
    if (request->type != REQUEST_HANG_UP && request->type != REQUEST_RANGES) {
        enqueue(net, request);
        return;
    }
    struct connection *connection = find_connection(net, request);
    if (connection && request->type == REQUEST_RANGES)
        send_ranges(connection, request);
    else if (connection)
        connection_end(connection, FAULT_DROPPED);
    request_drop(request);
}

static void drop_unwanted(struct connection *connection, struct request_list *requests)
{
    struct request *next;
    for (struct request *request = TAILQ_FIRST(requests); request; request = next) {
        next = TAILQ_NEXT(request, link);
        if (request_is_wanted(request))
            continue;
        if (requests == &connection->subscriptions)
            unsubscribe(connection, request);
        else
            TAILQ_REMOVE(requests, request, link);
        request_drop(request);
    }
}

static struct request *find_clogged(struct connection *connection)
{
    struct request *request;
    TAILQ_FOREACH (request, &connection->subscriptions, link)
        if (request_is_clogged(request))
            return request;
    return NULL;
}

static bool serves_other_mailbox(struct connection *connection, const struct mailbox *mailbox)
{
    struct request_list *lists[] = {&connection->subscriptions, &connection->publications,
                                    &connection->unsent};
    struct request *request;
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        TAILQ_FOREACH (request, lists[i], link)
            if (request->mailbox != mailbox)
                return true;
    return false;
}

/*
 * Stops reading while a mailbox is full, so that TCP slows the relay down. A mailbox that nobody
 * empties mustn't starve the others, and loses its subscriptions then.
 */
static int64_t regulate(struct connection *connection)
{
    if (!connection->has_filled_mailbox)
        return NEVER;
    struct request *clogged = find_clogged(connection);
    if (!connection->dial.channel.is_paused)
        connection->paused_at = clock_ms();
    connection->dial.channel.is_paused = connection->has_filled_mailbox = clogged != NULL;
    if (!clogged || !serves_other_mailbox(connection, clogged->mailbox))
        return NEVER;
    int64_t deadline = connection->paused_at + connection->dial.net->setup.clogged_ms;
    if (clock_ms() >= deadline)
        fail_subscription(connection, clogged, FAULT_FLOOD);
    return deadline;
}

static int64_t tend(struct connection *connection)
{
    struct dial *dial = &connection->dial;
    dial_advance(dial);
    if (!dial->fault && !connection->is_open && dial->channel.stage == CHANNEL_OPEN)
        upgrade(connection);
    if (connection->is_open)
        receive(connection);
    if (!dial->fault && dial->channel.has_ended)
        dial->fault = FAULT_DROPPED;

    bool is_idle = TAILQ_EMPTY(&connection->unsent) && TAILQ_EMPTY(&connection->publications) &&
                   TAILQ_EMPTY(&connection->subscriptions);
    if (is_idle && connection->idle_deadline == NEVER)
        connection->idle_deadline = clock_ms() + connection->dial.net->setup.idle_ms;
    if (connection->dial.fault || clock_ms() >= connection->idle_deadline) {
        connection_end(connection, connection->dial.fault);
        return 0; /* at once, since its requests may have opened another */
    }
    int64_t due = connection->idle_deadline;
    if (connection->is_open) {
        due = min_int64(due, regulate(connection));
        due = min_int64(due, check_pulse(connection));
        send_unsent(connection);
    }
    return min_int64(due, dial_flush(dial));
}

int64_t connections_tend(struct net *net, bool has_closures)
{
    int64_t due = NEVER;
    struct connection *next;
    for (struct connection *each = LIST_FIRST(&net->connections); each; each = next) {
        next = LIST_NEXT(each, link);
        if (has_closures) {
            drop_unwanted(each, &each->unsent);
            drop_unwanted(each, &each->publications);
            drop_unwanted(each, &each->subscriptions);
        }
        due = min_int64(due, tend(each));
    }
    return due;
}

void connections_close(struct net *net)
{
    struct connection *next;
    for (struct connection *each = LIST_FIRST(&net->connections); each; each = next) {
        next = LIST_NEXT(each, link);
        connection_end(each, FAULT_NONE);
    }
}
