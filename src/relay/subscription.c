#include "relay/subscription.h"

#include "base/json_write.h"
#include "base/memory.h"

#include <string.h>

enum {
    /* Stored events are queued this far ahead of the socket, so a long answer costs no memory. */
    BACKLOG_WANTED = 1 << 17,
    /* What takes about as long as a row. */
    BYTES_A_STEP = 4096,
    ITEMS_A_STEP = 128
};

static const char not_vouched[] = "restricted: this relay doesn't hold that circle, or not yet";

void peer_say(struct peer *peer, const char *type, const char *subject, const char *json,
              const char *text)
{
    SCOPED(buf) message = {0};
    json_open_array(&message, NULL);
    json_put_text(&message, NULL, type);
    json_put_text(&message, NULL, subject);
    if (json)
        json_put_raw(&message, NULL, json);
    if (text)
        json_put_text(&message, NULL, text);
    json_close_array(&message);
    peer_send(peer, message.data, message.length);
}

void subscription_end(struct subscription *subscription, struct peer *peer, const char *reason)
{
    peer_say(peer, subscription->reconciles ? "NEG-ERR" : "CLOSED", subscription->name, NULL,
             reason);
    subscription->stage = SUBSCRIPTION_ENDED;
}

static bool add_filter(struct subscription *subscription, const struct counter *counter,
                       const cJSON *json)
{
    SCOPED(filter) filter = {0};
    if (!filter_from_json(&filter, json))
        return false;
    int64_t limit = RECONCILED_MAX + 1;
    if (subscription->reconciles) {
        bool is_stated = json_int(json_get(json, "limit"), &limit);
        filter.limit = is_stated && limit <= RECONCILED_MAX ? (size_t)limit : RECONCILED_MAX + 1;
    }
    subscription->is_vouched =
        subscription->is_vouched &&
        (counter->vouches_for_all || hosted_vouches(counter->shelf->db, &filter));
    struct sieve sieve = sieve_of(&counter->shelf->key, &filter);
    subscription->sieve_bytes += sieve_size(&sieve);
    ARRAY_PUSH(subscription->sieves, subscription->sieve_count, sieve);
    return true;
}

struct subscription *subscription_new(const struct counter *counter, const char *name,
                                      bool reconciles, const cJSON *first)
{
    struct subscription *subscription = xmalloc(sizeof *subscription);
    *subscription =
        (struct subscription){.name = xstrdup(name), .reconciles = reconciles, .is_vouched = true};
    const char *objection = first ? NULL : "invalid: it has no filter";
    for (const cJSON *json = first; json && !objection; json = reconciles ? NULL : json->next) {
        if (subscription->sieve_count == REQ_FILTERS_MAX)
            objection = "invalid: too many filters";
        else if (!add_filter(subscription, counter, json))
            objection = "invalid: a filter is malformed, or has a list that is empty or too long";
    }
    if (!objection && reconciles && !subscription->is_vouched)
        objection = not_vouched;
    const char *message = reconciles && first ? json_text(first->next) : NULL;
    if (!objection && reconciles && !message)
        objection = "invalid: it has no message";
    if (objection)
        subscription_end(subscription, counter->peer, objection);
    else if (message)
        subscription->message = xstrdup(message);
    return subscription;
}

void subscription_free(struct subscription *subscription)
{
    for (size_t i = 0; i < subscription->sieve_count; i++)
        sieve_clear(&subscription->sieves[i]);
    free(subscription->sieves);
    shelf_search_clear(&subscription->search);
    negentropy_set_clear(&subscription->found);
    free(subscription->message);
    free(subscription->name);
    free(subscription);
}

void subscription_take_message(struct subscription *subscription, struct peer *peer,
                               const char *message)
{
    if (subscription->stage != SUBSCRIPTION_WAITING || !message) {
        subscription_end(subscription, peer, "invalid: no such message was due");
        return;
    }
    subscription->message = xstrdup(message);
    subscription->stage = SUBSCRIPTION_SENDING;
}

bool subscription_has_work(const struct subscription *subscription, const struct peer *peer)
{
    return subscription->stage < SUBSCRIPTION_WAITING && peer_backlog(peer) < BACKLOG_WANTED;
}

static size_t search_on(struct subscription *subscription, const struct counter *counter,
                        size_t steps)
{
    struct shelf_search *search = &subscription->search;
    struct negentropy_set *found = &subscription->found;
    size_t taken = search_step(search, counter->shelf,
                               &subscription->sieves[subscription->searched], clock_now(), steps);
    if (!search->is_over)
        return taken;
    if (found->count == 0) {
        negentropy_set_clear(found);
        *found = search->found;
        search->found = (struct negentropy_set){0};
    }
    for (size_t i = 0; i < search->found.count; i++)
        negentropy_set_add(found, search->found.items[i]);
    shelf_search_clear(search);
    if (++subscription->searched < subscription->sieve_count)
        return taken;

    subscription->stage = SUBSCRIPTION_SENDING;
    if (!subscription->reconciles)
        keep_newest(found, SIZE_MAX);
    else if (found->count > RECONCILED_MAX)
        subscription_end(subscription, counter->peer, "blocked: too many events match");
    else
        negentropy_set_sort(found);
    return taken + found->count / 2 / ITEMS_A_STEP;
}

static size_t reconcile(struct subscription *subscription, struct peer *peer)
{
    AUTO_FREE char *message = TAKE(subscription->message);
    SCOPED(buf) answer = {0};
    subscription->stage = SUBSCRIPTION_WAITING;
    if (negentropy_answer(&subscription->found, message, &answer))
        peer_say(peer, "NEG-MSG", subscription->name, NULL, buf_text(&answer));
    else
        subscription_end(subscription, peer, "invalid: the message is malformed");
    return (subscription->found.count + strlen(message) + answer.length) / ITEMS_A_STEP;
}

static size_t send_next(struct subscription *subscription, const struct counter *counter)
{
    if (subscription->sent == subscription->found.count) {
        negentropy_set_clear(&subscription->found);
        subscription->stage = SUBSCRIPTION_WAITING;
        if (subscription->is_vouched)
            peer_say(counter->peer, "EOSE", subscription->name, NULL, NULL);
        else
            subscription_end(subscription, counter->peer, not_vouched);
        return 0;
    }
    SCOPED(buf) json = {0};
    if (shelf_read(counter->shelf, &subscription->found.items[subscription->sent++], &json))
        peer_say(counter->peer, "EVENT", subscription->name, json.data, NULL);
    return json.length / BYTES_A_STEP;
}

size_t subscription_work(struct subscription *subscription, const struct counter *counter,
                         size_t steps)
{
    size_t taken = 0;
    for (; taken < steps && subscription_has_work(subscription, counter->peer); taken++) {
        if (subscription->stage == SUBSCRIPTION_SEARCHING)
            taken += search_on(subscription, counter, steps - taken);
        else if (subscription->reconciles)
            taken += reconcile(subscription, counter->peer);
        else
            taken += send_next(subscription, counter);
        if (!db_check(counter->shelf->db, NULL))
            subscription_end(subscription, counter->peer, "error: this relay can't read its disk");
    }
    return taken;
}

void subscription_offer(const struct subscription *subscription, struct peer *peer,
                        const struct writing *writing)
{
    const struct event *event = writing->event;
    for (size_t i = 0; i < subscription->sieve_count && !subscription->reconciles; i++) {
        if (sieve_passes(&subscription->sieves[i], event->kind, event->created_at,
                         &writing->terms)) {
            peer_say(peer, "EVENT", subscription->name, writing->json.data, NULL);
            return;
        }
    }
}

size_t subscription_size(const struct subscription *subscription)
{
    size_t items = subscription->found.count + subscription->search.found.count;
    return sizeof *subscription + subscription->sieve_bytes +
           items * sizeof(struct negentropy_item) +
           (subscription->message ? strlen(subscription->message) : 0);
}
