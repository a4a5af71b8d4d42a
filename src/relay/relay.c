/*
 * The clients' sessions. They take turns at the server's thread, the one that has had the least
 * first, so no question and no flood holds up the API or another client for long.
 */
#include "relay/relay.h"

#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "relay/subscription.h"

enum {
    OPEN_SUBSCRIPTIONS_MAX = 20,
    STATUS_OK = 200,

    /* A step is the work of one row. */
    TURN_STEPS = 128,
    ROUND_STEPS = 4 * TURN_STEPS,
    MESSAGE_BYTES_A_STEP = 256,

    /* What one client may have with the writer before its socket is left unread. */
    WRITINGS_MAX = 32,
    URGENT_WRITINGS_MAX = 512,
    WRITING_BYTES_MAX = 1 << 17,
    URGENT_WRITING_BYTES_MAX = 1 << 21,
};

struct session {
    LIST_ENTRY(session) link;
    struct relay *relay;
    struct counter counter; /* whose peer is NULL once it has gone */
    TAILQ_HEAD(, subscription) subscriptions;
    size_t subscription_count;

    LIST_ENTRY(session) in_line;
    bool is_in_line;
    uint64_t served; /* steps, on the scale of the relay's `served` */
    size_t unpaid;   /* steps that its messages have taken since its last turn */

    size_t writings;
    size_t writing_bytes;
    bool brings_ledger; /* its last new event was the office's, and none was refused since */
    bool is_urgent;     /* the same, as of when it last had nothing with the writer */
};

struct relay {
    struct shelf shelf;
    struct writer *writer;
    struct cancel *bell;
    bool takes_all;
    LIST_HEAD(, session) sessions;
    LIST_HEAD(, session) line;
    uint64_t served; /* of the session whose turn it last was */
};

static void remove_subscription(struct session *session, struct subscription *subscription)
{
    TAILQ_REMOVE(&session->subscriptions, subscription, link);
    session->subscription_count--;
    subscription_free(subscription);
}

static struct subscription *first_with_work(const struct session *session)
{
    struct subscription *subscription;
    TAILQ_FOREACH (subscription, &session->subscriptions, link)
        if (subscription_has_work(subscription, session->counter.peer))
            break;
    return subscription;
}

static void leave_line(struct session *session)
{
    if (session->is_in_line)
        LIST_REMOVE(session, in_line);
    session->is_in_line = false;
}

/* After anything that has touched a session: tidies it, and sees who must wait for whom. */
static void review(struct session *session)
{
    struct relay *relay = session->relay;
    size_t bytes = session->writing_bytes;
    struct subscription *next;
    for (struct subscription *each = TAILQ_FIRST(&session->subscriptions); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->stage == SUBSCRIPTION_ENDED)
            remove_subscription(session, each);
        else
            bytes += subscription_size(each);
    }
    peer_hold(session->counter.peer, bytes);

    bool owes = session->unpaid >= TURN_STEPS;
    bool is_full = session->writings >= (session->is_urgent ? URGENT_WRITINGS_MAX : WRITINGS_MAX) ||
                   session->writing_bytes >=
                       (session->is_urgent ? URGENT_WRITING_BYTES_MAX : WRITING_BYTES_MAX);
    bool changes_lane = session->writings > 0 && session->is_urgent != session->brings_ledger;
    peer_pause(session->counter.peer, owes || is_full || changes_lane);

    if (!owes && !first_with_work(session)) {
        leave_line(session);
    } else if (!session->is_in_line) {
        if (LIST_EMPTY(&relay->line))
            cancel_raise(relay->bell);
        LIST_INSERT_HEAD(&relay->line, session, in_line);
        session->is_in_line = true;
        if (session->served < relay->served)
            session->served = relay->served;
    }
}

static size_t take_turn(struct session *session)
{
    size_t steps = session->unpaid;
    session->unpaid = 0;
    struct subscription *subscription = first_with_work(session);
    if (subscription) {
        steps += subscription_work(subscription, &session->counter, TURN_STEPS);
        TAILQ_REMOVE(&session->subscriptions, subscription, link);
        TAILQ_INSERT_TAIL(&session->subscriptions, subscription, link);
    }
    session->relay->served = session->served;
    session->served += steps;
    review(session);
    return steps + 1;
}

/* The node's own connection goes before all. */
static struct session *next_in_line(const struct relay *relay)
{
    struct session *best = LIST_FIRST(&relay->line);
    struct session *each;
    LIST_FOREACH (each, &relay->line, in_line) {
        if (peer_is_own(each->counter.peer))
            return each;
        if (each->served <= best->served)
            best = each;
    }
    return best;
}

static void answer_writing(struct session *session, const struct writing *writing)
{
    struct peer *peer = session->counter.peer;
    bool is_held = writing->outcome >= WRITING_KNOWN;
    peer_say(peer, "OK", digest_hex(&writing->event->id).text, is_held ? "true" : "false",
             writing->reason);
    if (writing->is_of_office || writing->outcome == WRITING_REFUSED)
        session->brings_ledger = writing->is_of_office || peer_is_own(peer);

    static const enum cost costs[] = {
        [WRITING_REFUSED] = COST_FULL, [WRITING_KNOWN] = COST_LIGHT, [WRITING_NEW] = COST_NONE};
    if (!peer_afford(peer, costs[writing->outcome]) && !session->brings_ledger)
        peer_rest(peer);
    review(session);
}

static void finish(struct relay *relay, const struct writing *writing)
{
    struct session *session = writing->session;
    if (session) {
        session->writings--;
        session->writing_bytes -= writing->size;
        if (session->counter.peer)
            answer_writing(session, writing);
        else if (session->writings == 0)
            free(session);
    }
    if (writing->outcome != WRITING_NEW)
        return;
    const struct subscription *subscription;
    LIST_FOREACH (session, &relay->sessions, link)
        TAILQ_FOREACH (subscription, &session->subscriptions, link)
            subscription_offer(subscription, session->counter.peer, writing);
}

static void finish_writings(struct relay *relay)
{
    for (struct writing *writing; (writing = writer_take(relay->writer)); writing_free(writing))
        finish(relay, writing);
}

static void on_rung(void *context)
{
    struct relay *relay = context;
    cancel_lower(relay->bell);
    finish_writings(relay);
    for (size_t steps = 0; steps < ROUND_STEPS && !LIST_EMPTY(&relay->line);)
        steps += take_turn(next_in_line(relay));
    if (!LIST_EMPTY(&relay->line))
        cancel_raise(relay->bell);
}

static void take_event(struct session *session, struct event *event, size_t size)
{
    struct peer *peer = session->counter.peer;
    struct writing *writing =
        writing_new(event, size, (struct bearer){peer_client(peer), peer_is_own(peer)});
    writing->session = session;
    if (session->writings == 0)
        session->is_urgent = session->brings_ledger;
    if (writer_put(session->relay->writer, writing, session->is_urgent)) {
        session->writings++;
        session->writing_bytes += size;
        return;
    }
    peer_say(peer, "OK", digest_hex(&event->id).text, "false", "rate-limited: the relay is busy");
    writing_free(writing);
}

/* A REQ and a NEG-OPEN may have one name, and are two all the same. */
static struct subscription *find_subscription(const struct session *session, const char *name,
                                              bool reconciles)
{
    struct subscription *subscription;
    TAILQ_FOREACH (subscription, &session->subscriptions, link)
        if (subscription->reconciles == reconciles && text_equal(subscription->name, name))
            break;
    return subscription;
}

/* False if it is no such message. */
static bool take_request(struct session *session, const char *type, const char *name,
                         const cJSON *rest)
{
    struct peer *peer = session->counter.peer;
    bool reconciles = text_starts_with(type, "NEG-");
    bool opens = text_equal(type, "REQ") || text_equal(type, "NEG-OPEN");
    struct subscription *subscription = find_subscription(session, name, reconciles);
    if (text_equal(type, "NEG-MSG")) {
        if (subscription)
            subscription_take_message(subscription, peer, json_text(rest));
        else
            peer_say(peer, "NEG-ERR", name, NULL, "closed: it isn't open");
        return true;
    }
    if (!opens && !text_equal(type, "CLOSE") && !text_equal(type, "NEG-CLOSE"))
        return false;
    if (subscription)
        remove_subscription(session, subscription);
    if (!opens)
        return true;
    subscription = subscription_new(&session->counter, name, reconciles, rest);
    session->unpaid += subscription->sieve_count;
    TAILQ_INSERT_TAIL(&session->subscriptions, subscription, link);
    if (++session->subscription_count > OPEN_SUBSCRIPTIONS_MAX &&
        subscription->stage != SUBSCRIPTION_ENDED)
        subscription_end(subscription, peer, "blocked: too many subscriptions");
    return true;
}

/* The usual layout, which leaves the event to the faster of its readers. Else NULL. */
static struct event *read_plain_event(const char *text, size_t length)
{
    static const char start[] = "[\"EVENT\",{";
    if (!text_starts_with(text, start) || text[length - 1] != ']')
        return NULL;
    return event_parse(text + strlen(start) - 1, length - strlen(start));
}

static void take_message(struct session *session, const char *text, size_t length)
{
    struct event *event = read_plain_event(text, length);
    OWNED(cJSON) *json = event ? NULL : json_parse(text, length);
    const cJSON *first = json && cJSON_IsArray(json) ? json->child : NULL;
    const cJSON *second = first ? first->next : NULL;
    const char *type = json_text(first);
    const char *name = json_text(second);
    bool is_named = second && name && *name && strlen(name) <= SUBSCRIPTION_NAME_MAX;
    if (text_equal(type, "EVENT"))
        event = event_from_json(second);

    struct digest id;
    if (event)
        take_event(session, event, length);
    else if (text_equal(type, "EVENT") && digest_from_hex(&id, json_text(json_get(second, "id"))))
        peer_say(session->counter.peer, "OK", digest_hex(&id).text, "false",
                 "invalid: it hasn't an event's shape");
    else if (!type || !is_named || !take_request(session, type, name, second->next))
        peer_say(session->counter.peer, "NOTICE", "invalid: not a NIP-01 or NIP-77 message", NULL,
                 NULL);
    if (!event || !session->is_urgent)
        session->unpaid += 1 + length / MESSAGE_BYTES_A_STEP;
}

static void on_message(void *context, const char *text, size_t length)
{
    take_message(context, text, length);
    review(context);
}

static void on_drained(void *context)
{
    review(context);
}

static void *on_opened(void *context, struct peer *peer)
{
    struct relay *relay = context;
    struct session *session = xmalloc(sizeof *session);
    *session = (struct session){.relay = relay,
                                .counter = {&relay->shelf, peer, relay->takes_all},
                                .brings_ledger = peer_is_own(peer)};
    TAILQ_INIT(&session->subscriptions);
    LIST_INSERT_HEAD(&relay->sessions, session, link);
    return session;
}

/* What it has with the writer still names it, and the last of that frees it. */
static void on_closed(void *context)
{
    struct session *session = context;
    struct subscription *next;
    for (struct subscription *each = TAILQ_FIRST(&session->subscriptions); each; each = next) {
        next = TAILQ_NEXT(each, link);
        subscription_free(each);
    }
    leave_line(session);
    LIST_REMOVE(session, link);
    session->counter.peer = NULL;
    if (session->writings == 0)
        free(session);
}

struct socket_handlers relay_handlers(struct relay *relay)
{
    return (struct socket_handlers){.context = relay,
                                    .opened = on_opened,
                                    .message = on_message,
                                    .drained = on_drained,
                                    .closed = on_closed,
                                    .bell = relay->bell,
                                    .rung = on_rung};
}

void relay_describe(struct reply *reply)
{
    SCOPED(buf) json = {0};
    json_open_object(&json, NULL);
    json_put_text(&json, "name", "Krog box");
    json_put_text(&json, "description", "It keeps the ledgers of the circles that it hosts.");
    json_put_text(&json, "software", PACKAGE);
    json_put_raw(&json, "supported_nips", "[1,9,11,40,77]");
    json_open_object(&json, "limitation");
    json_put_int(&json, "max_message_length", (int64_t)server_usual_limits().message_max);
    json_put_int(&json, "max_subscriptions", OPEN_SUBSCRIPTIONS_MAX);
    json_put_int(&json, "max_subid_length", SUBSCRIPTION_NAME_MAX);
    json_put_int(&json, "max_filters", REQ_FILTERS_MAX);
    json_put_int(&json, "max_limit", FILTER_LIMIT_MAX);
    json_put_int(&json, "max_event_tags", EVENT_TAGS_MAX);
    json_put_int(&json, "created_at_upper_limit", AHEAD_S_MAX);
    json_put_bool(&json, "restricted_writes", true);
    json_close_object(&json);
    json_close_object(&json);
    reply_send(reply, STATUS_OK, json.data);
}

struct relay *relay_new(const struct writer_setup *setup, struct error *error)
{
    OWNED(relay) *relay = xcalloc(1, sizeof *relay);
    struct writer_setup rung = *setup;
    rung.bell = relay->bell = cancel_new();
    relay->takes_all = setup->takes_all;
    relay->writer = writer_new(&rung, error);
    struct db *db = relay->writer ? relay_db_open(setup->path, error) : NULL;
    if (!db)
        return NULL;
    relay->shelf = shelf_of(db);
    return db_check(db, error) ? TAKE(relay) : NULL;
}

void relay_free(struct relay *relay)
{
    if (relay->writer) {
        writer_stop(relay->writer);
        finish_writings(relay);
        writer_free(relay->writer);
    }
    db_release(&relay->shelf.db);
    cancel_free(relay->bell);
    free(relay);
}

struct writer *relay_writer(struct relay *relay)
{
    return relay->writer;
}
