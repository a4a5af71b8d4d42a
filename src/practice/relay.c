/* NIP-01 with the limits of a stock strfry. All of it runs on the server's thread. */
#include "practice/relay.h"

#include "base/clock.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "net/server/server.h"
#include "practice/relay_shelf.h"

#include <sys/queue.h>

enum {
    STORED_SIZE_MAX = 65536,
    MESSAGE_SIZE_MAX = 131072,
    AHEAD_S_MAX = 900,
    OPEN_SUBSCRIPTIONS_MAX = 20,
    REQ_FILTERS_MAX = 200,
    NAME_LENGTH_MAX = 64,
    EPHEMERAL_FIRST = 20000,
    EPHEMERAL_LAST = 29999,
    /* Stored events are queued this far ahead of the socket, so a long answer costs no memory. */
    BACKLOG_WANTED = 1 << 18,
    STATUS_OK = 200,
};

struct subscription {
    TAILQ_ENTRY(subscription) link;
    char *name;
    struct filter *filters;
    size_t filter_count;
    struct shelved_list stored;
    size_t stored_sent;
    bool is_live;
};

struct session {
    LIST_ENTRY(session) link;
    struct relay *relay;
    struct peer *peer;
    TAILQ_HEAD(, subscription) subscriptions;
    size_t subscription_count;
};

struct relay {
    struct server *server;
    struct url url;
    struct shelf *shelf;
    LIST_HEAD(, session) sessions;
};

/* Sends [type, subject, json, reason], without the last two where they are NULL. */
static void say(struct session *session, const char *type, const char *subject, const char *json,
                const char *reason)
{
    SCOPED(buf) text = {0};
    json_open_array(&text, NULL);
    json_put_text(&text, NULL, type);
    json_put_text(&text, NULL, subject);
    if (json)
        json_put_raw(&text, NULL, json);
    if (reason)
        json_put_text(&text, NULL, reason);
    json_close_array(&text);
    peer_send(session->peer, text.data, text.length);
}

static void subscription_free(struct subscription *subscription)
{
    for (size_t i = 0; i < subscription->filter_count; i++)
        filter_clear(&subscription->filters[i]);
    free(subscription->filters);
    free(subscription->stored.items);
    free(subscription->name);
    free(subscription);
}
DEFINE_OWNED(subscription)

/* NULL unless `first` and those after it are filters. */
static struct subscription *subscription_new(const char *name, const cJSON *first)
{
    OWNED(subscription) *subscription = xcalloc(1, sizeof *subscription);
    subscription->name = xstrdup(name);
    for (const cJSON *json = first; json; json = json->next) {
        ARRAY_PUSH(subscription->filters, subscription->filter_count, (struct filter){0});
        if (subscription->filter_count > REQ_FILTERS_MAX ||
            !filter_from_json(&subscription->filters[subscription->filter_count - 1], json))
            return NULL;
    }
    return first ? TAKE(subscription) : NULL;
}

static bool wants(const struct subscription *subscription, const struct event *event)
{
    for (size_t i = 0; i < subscription->filter_count; i++)
        if (filter_matches(&subscription->filters[i], event))
            return true;
    return false;
}

static void send_stored(void *context)
{
    struct session *session = context;
    struct subscription *each;
    TAILQ_FOREACH (each, &session->subscriptions, link) {
        while (each->stored_sent < each->stored.count &&
               peer_backlog(session->peer) < BACKLOG_WANTED)
            say(session, "EVENT", each->name, shelved_json(each->stored.items[each->stored_sent++]),
                NULL);
        if (!each->is_live && each->stored_sent == each->stored.count) {
            say(session, "EOSE", each->name, NULL, NULL);
            each->is_live = true;
        }
    }
}

static void unsubscribe(struct session *session, const char *name)
{
    struct subscription *subscription;
    TAILQ_FOREACH (subscription, &session->subscriptions, link)
        if (text_equal(subscription->name, name))
            break;
    if (!subscription)
        return;
    TAILQ_REMOVE(&session->subscriptions, subscription, link);
    session->subscription_count--;
    subscription_free(subscription);
}

static void subscribe(struct session *session, const char *name, const cJSON *filters)
{
    unsubscribe(session, name);
    if (session->subscription_count >= OPEN_SUBSCRIPTIONS_MAX) {
        say(session, "CLOSED", name, NULL, "blocked: too many subscriptions");
        return;
    }
    struct subscription *subscription = subscription_new(name, filters);
    if (!subscription) {
        say(session, "CLOSED", name, NULL, "invalid: bad filters");
        return;
    }
    shelf_find(session->relay->shelf, subscription->filters, subscription->filter_count,
               &subscription->stored);
    TAILQ_INSERT_TAIL(&session->subscriptions, subscription, link);
    session->subscription_count++;
    send_stored(session);
}

static void broadcast(struct relay *relay, const struct event *event, const char *json)
{
    struct session *session;
    struct subscription *subscription;
    LIST_FOREACH (session, &relay->sessions, link)
        TAILQ_FOREACH (subscription, &session->subscriptions, link)
            if (wants(subscription, event))
                say(session, "EVENT", subscription->name, json, NULL);
}

/* NULL if it is acceptable. */
static const char *objection_to(const struct event *event, const struct buf *json)
{
    if (json->length > STORED_SIZE_MAX)
        return "invalid: too large";
    if (event->created_at > clock_now() + AHEAD_S_MAX)
        return "invalid: dated too far ahead";
    return event_is_authentic(event) ? NULL : "invalid: bad id or signature";
}

static void take_event(struct session *session, const struct event *event)
{
    SCOPED(buf) json = {0};
    json_put_event(&json, NULL, event);
    struct hex_text id = digest_hex(&event->id);
    const char *objection = objection_to(event, &json);
    if (objection) {
        say(session, "OK", id.text, "false", objection);
        return;
    }
    bool is_ephemeral = event->kind >= EPHEMERAL_FIRST && event->kind <= EPHEMERAL_LAST;
    switch (is_ephemeral ? SHELVED_NEW : shelf_add(session->relay->shelf, event, &json)) {
    case SHELVED_NEW:
        say(session, "OK", id.text, "true", "");
        broadcast(session->relay, event, json.data);
        break;
    case SHELVED_BEFORE:
        say(session, "OK", id.text, "true", "duplicate: it is stored already");
        break;
    case SHELVED_OUTDATED:
        say(session, "OK", id.text, "false", "replaced: a newer one is stored");
        break;
    }
}

static void on_message(void *context, const char *text, size_t length)
{
    struct session *session = context;
    OWNED(cJSON) *json = json_parse(text, length);
    const cJSON *first = cJSON_IsArray(json) ? json->child : NULL;
    const cJSON *second = first ? first->next : NULL;
    const char *type = json_text(first);
    const char *name = json_text(second);
    OWNED(event) *event = text_equal(type, "EVENT") ? event_from_json(second) : NULL;

    if (event)
        take_event(session, event);
    else if (text_equal(type, "REQ") && second && name && *name && strlen(name) <= NAME_LENGTH_MAX)
        subscribe(session, name, second->next);
    else if (text_equal(type, "CLOSE") && name)
        unsubscribe(session, name);
    else
        say(session, "NOTICE", "invalid: not a NIP-01 message", NULL, NULL);
}

static void *on_opened(void *context, struct peer *peer)
{
    struct session *session = xcalloc(1, sizeof *session);
    session->relay = context;
    session->peer = peer;
    TAILQ_INIT(&session->subscriptions);
    LIST_INSERT_HEAD(&session->relay->sessions, session, link);
    return session;
}

static void on_closed(void *context)
{
    struct session *session = context;
    struct subscription *next;
    for (struct subscription *each = TAILQ_FIRST(&session->subscriptions); each; each = next) {
        next = TAILQ_NEXT(each, link);
        subscription_free(each);
    }
    LIST_REMOVE(session, link);
    free(session);
}

/* NIP-11. */
static void on_request(void *context, const struct http_request *request, struct reply *reply)
{
    (void)context;
    (void)request;
    SCOPED(buf) json = {0};
    json_open_object(&json, NULL);
    json_put_text(&json, "name", "Krog practice relay");
    json_put_raw(&json, "supported_nips", "[1,11]");
    json_open_object(&json, "limitation");
    json_put_int(&json, "max_limit", FILTER_LIMIT_MAX);
    json_put_int(&json, "max_message_length", MESSAGE_SIZE_MAX);
    json_put_int(&json, "max_subscriptions", OPEN_SUBSCRIPTIONS_MAX);
    json_close_object(&json);
    json_close_object(&json);
    reply_send(reply, STATUS_OK, json.data);
}

struct relay *relay_new(struct error *error)
{
    OWNED(relay) *relay = xcalloc(1, sizeof *relay);
    relay->shelf = shelf_new();
    struct server_setup setup = {.address = "127.0.0.1",
                                 .limits = server_usual_limits(),
                                 .handlers = {.request = on_request,
                                              .opened = on_opened,
                                              .message = on_message,
                                              .drained = send_stored,
                                              .closed = on_closed},
                                 .context = relay};
    setup.limits.message_max = MESSAGE_SIZE_MAX;
    relay->server = server_new(&setup, error);
    if (!relay->server)
        return NULL;
    AUTO_FREE char *url = xasprintf("ws://%s:%d", setup.address, server_port(relay->server));
    return url_parse(&relay->url, url, URL_RELAY, error) ? TAKE(relay) : NULL;
}

void relay_free(struct relay *relay)
{
    if (relay->server)
        server_free(relay->server);
    shelf_free(relay->shelf);
    free(relay);
}

const struct url *relay_url(const struct relay *relay)
{
    return &relay->url;
}
