#include "reader/prove/listen.h"

#include "base/memory.h"
#include "core/wire/query.h"
#include "reader/ask/sources.h"
#include "reader/prove/discover.h"

enum {
    LINES_WANTED = 2,
    HEDGE_MS = 1000, /* a subscription that hasn't started by then gets a competitor */
    START_MS = 10000,
    RENEW_MS = 60000,
    RETRY_MS_FIRST = 1000,
    RETRY_MS_MAX = 60000,
    NEWS_GAP_MS = 50,
    CHASE_MS_FIRST = 100,
    CHASE_MS_MAX = 2000,
    CHASES_MAX = 10,
};

/* A listed relay, and the subscription on it if there is one. */
struct listened_relay {
    struct source *source;
    size_t operator_index;
    net_ticket ticket;  /* or 0 */
    int64_t started_ms; /* while its EOSE is awaited, else 0 */
    bool live;
    size_t failures; /* since it last stayed live until a renewal */
    int64_t retry_ms;
};

struct listener {
    struct reader *reader;
    struct mailbox *mailbox;
    const struct office *office;
    struct listened_relay channels[RELAYS_MAX];
    size_t count;
    int64_t renew_ms;
    int64_t news_ms; /* when to tell the caller, or NEVER */
    int64_t told_ms;
    /* A block that was heard live is chased until the other relays show it too. */
    int64_t heard_height;
    size_t chases;
};

struct listener *listener_new(struct reader *reader)
{
    struct listener *listener = xcalloc(1, sizeof *listener);
    listener->reader = reader;
    listener->mailbox = reader_new_mailbox(reader, NULL);
    listener->renew_ms = clock_ms() + RENEW_MS;
    listener->news_ms = NEVER;
    return listener;
}

void listener_free(struct listener *listener)
{
    if (listener->mailbox)
        mailbox_free(listener->mailbox);
    free(listener);
}

relay_set listener_live(const struct listener *listener)
{
    relay_set live = 0;
    for (size_t i = 0; i < listener->count; i++)
        live |= (relay_set)listener->channels[i].live << i;
    return listener->office == reader_office(listener->reader) ? live : 0;
}

static void announce(struct listener *listener, int64_t delay_ms)
{
    int64_t due = max_int64(clock_ms() + delay_ms, listener->told_ms + NEWS_GAP_MS);
    listener->news_ms = min_int64(listener->news_ms, due);
}

static void close_channel(struct listener *listener, struct listened_relay *channel)
{
    if (channel->ticket)
        net_close(listener->mailbox, channel->ticket);
    channel->ticket = 0;
    channel->started_ms = 0;
    channel->live = false;
}

static void fail_channel(struct listener *listener, struct listened_relay *channel,
                         enum fault fault)
{
    if (channel->live)
        announce(listener, 0);
    close_channel(listener, channel);
    source_failed(channel->source, fault);
    channel->retry_ms = clock_ms() + backoff_ms(++channel->failures, RETRY_MS_FIRST, RETRY_MS_MAX);
}

static void subscribe(struct listener *listener, struct listened_relay *channel)
{
    struct reader *reader = listener->reader;
    struct filter filters[] = {query_account(&reader->me, 0), discover_roles_filter(reader)};
    reader_add_signers(reader, &filters[0], INT64_MAX);
    filters[1].limit = 0;
    if (channel->ticket)
        net_close(listener->mailbox, channel->ticket);
    channel->ticket =
        net_subscribe(listener->mailbox, &channel->source->url, filters, ARRAY_LEN(filters));
    channel->started_ms = clock_ms();
    for (size_t i = 0; i < ARRAY_LEN(filters); i++)
        filter_clear(&filters[i]);
}

static void follow_office(struct listener *listener)
{
    const struct office *office = reader_office(listener->reader);
    if (office == listener->office || !listener->mailbox)
        return;
    for (size_t i = 0; i < listener->count; i++)
        close_channel(listener, &listener->channels[i]);
    struct sources listed = sources_listed(listener->reader);
    listener->office = office;
    listener->count = listed.count;
    for (size_t i = 0; i < listed.count; i++)
        listener->channels[i] = (struct listened_relay){
            .source = listed.items[i], .operator_index = office->relays[i].operator_index};
}

static bool holds_a_place(const struct listened_relay *channel)
{
    return channel->live || (channel->ticket && clock_ms() < channel->started_ms + HEDGE_MS);
}

static bool is_live(const struct listened_relay *channel)
{
    return channel->live;
}

/* Whether two others count already, or one of the same operator. */
static bool is_spare(const struct listener *listener, const struct listened_relay *channel,
                     bool (*counts)(const struct listened_relay *))
{
    size_t others = 0;
    for (size_t i = 0; i < listener->count; i++) {
        const struct listened_relay *other = &listener->channels[i];
        if (other == channel || !counts(other))
            continue;
        if (other->operator_index == channel->operator_index)
            return true;
        others++;
    }
    return others >= LINES_WANTED;
}

static bool is_healthier(const struct listened_relay *a, const struct listened_relay *b)
{
    const struct relay_health *first = &a->source->health;
    const struct relay_health *second = &b->source->health;
    if (a->failures + first->failures != b->failures + second->failures)
        return a->failures + first->failures < b->failures + second->failures;
    /* As unsigned, the -1 of a relay that has never answered comes last. */
    return (uint64_t)first->round_trip_ms < (uint64_t)second->round_trip_ms;
}

static struct listened_relay *choose_channel(struct listener *listener)
{
    struct listened_relay *best = NULL;
    for (size_t i = 0; i < listener->count; i++) {
        struct listened_relay *channel = &listener->channels[i];
        if (!channel->ticket && channel->retry_ms <= clock_ms() &&
            !is_spare(listener, channel, holds_a_place) && (!best || is_healthier(channel, best)))
            best = channel;
    }
    return best;
}

/* A subscription can die unseen, so each is made anew: its EOSE shows that the relay is there. */
static void renew(struct listener *listener)
{
    listener->renew_ms = clock_ms() + RENEW_MS;
    announce(listener, HEDGE_MS);
    for (size_t i = 0; i < listener->count; i++) {
        struct listened_relay *channel = &listener->channels[i];
        if (channel->live) {
            channel->failures = 0;
            subscribe(listener, channel);
        }
    }
}

static void tend_channels(struct listener *listener)
{
    if (clock_ms() >= listener->renew_ms)
        renew(listener);
    for (size_t i = 0; i < listener->count; i++) {
        struct listened_relay *channel = &listener->channels[i];
        if (channel->started_ms && clock_ms() >= channel->started_ms + START_MS) {
            fail_channel(listener, channel, FAULT_SILENT);
            net_hang_up(listener->mailbox, &channel->source->url);
        }
    }
    for (struct listened_relay *channel; (channel = choose_channel(listener));)
        subscribe(listener, channel);
}

static int64_t next_chore_ms(const struct listener *listener, int64_t now)
{
    int64_t next = min_int64(listener->renew_ms, listener->news_ms);
    for (size_t i = 0; i < listener->count; i++) {
        const struct listened_relay *channel = &listener->channels[i];
        if (channel->retry_ms > now)
            next = min_int64(next, channel->retry_ms);
        if (channel->started_ms) {
            bool hedged = now >= channel->started_ms + HEDGE_MS;
            next = min_int64(next, channel->started_ms + (hedged ? START_MS : HEDGE_MS));
        }
    }
    return next;
}

static bool is_stored_as_final(struct reader *reader, const struct block_head *head)
{
    struct stored_block stored;
    return evidence_find(&reader->evidence, head->height, &stored) && stored.final &&
           digest_equal(&stored.head.digest, &head->digest);
}

/* Noise, and what a relay sends against the filters, must not make the wallet ask again. */
static void hear_event(struct listener *listener, const struct event *event)
{
    struct reader *reader = listener->reader;
    SCOPED(filter) mine = query_account(&reader->me, 0);
    SCOPED(filter) roles = discover_roles_filter(reader);
    int64_t height = block_claimed_height(event, &reader->link.pin.id);
    if ((!filter_matches(&mine, event) && !filter_matches(&roles, event)) ||
        height <= listener->office->height)
        return;
    SCOPED(judgement) judgement = block_verify(listener->office, event, &reader->me);
    if (judgement.verdict == BLOCK_NOISE)
        return;
    /* A block that is heard for the first time is news even if another reader has stored it. */
    if (height > listener->heard_height) {
        listener->heard_height = height;
        listener->chases = 0;
    } else if (is_stored_as_final(reader, &judgement.head)) {
        return;
    }
    announce(listener, 0);
}

static void start_channel(struct listener *listener, struct listened_relay *channel)
{
    if (is_spare(listener, channel, is_live)) {
        close_channel(listener, channel);
        return;
    }
    announce(listener, channel->live ? HEDGE_MS : 0);
    channel->live = true;
    channel->started_ms = 0;
}

static void hear(struct listener *listener, const struct message *message)
{
    for (size_t i = 0; i < listener->count; i++) {
        struct listened_relay *channel = &listener->channels[i];
        if (channel->ticket != message->ticket)
            continue;
        if (message->type == MESSAGE_EVENT)
            hear_event(listener, message->event);
        else if (message->type == MESSAGE_EOSE)
            start_channel(listener, channel);
        else
            fail_channel(listener, channel, message->fault);
    }
}

static void chase(struct listener *listener)
{
    if (listener->news_ms == NEVER && listener->chases < CHASES_MAX &&
        evidence_tip(&listener->reader->evidence) < listener->heard_height)
        announce(listener, backoff_ms(++listener->chases, CHASE_MS_FIRST, CHASE_MS_MAX));
}

bool listener_wait(struct listener *listener, struct patience patience)
{
    if (!listener->mailbox)
        return patience_sleep(patience, RENEW_MS);
    follow_office(listener);
    chase(listener);
    while (!patience_is_over(patience)) {
        int64_t now = clock_ms();
        if (now >= listener->news_ms) {
            listener->news_ms = NEVER;
            listener->told_ms = now;
            return true;
        }
        /* What came while the caller was busy is read first, lest it pass for silence. */
        SCOPED(message) message = {0};
        if (net_poll(listener->mailbox, &message)) {
            hear(listener, &message);
            continue;
        }
        tend_channels(listener);
        struct patience until_chore = {min_int64(patience.deadline, next_chore_ms(listener, now)),
                                       patience.cancel};
        if (net_wait(listener->mailbox, until_chore, &message))
            hear(listener, &message);
    }
    return false;
}
