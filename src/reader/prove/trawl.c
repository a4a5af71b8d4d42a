#include "reader/prove/trawl.h"

#include "base/memory.h"

enum {
    SILENCE_MS = 6000,
    LINGER_MS = 300,
    LINGER_MOST_MS = 5000
};

enum lane_state {
    LANE_READING,
    LANE_PARKED, /* until its relay has judged our answer to its challenge */
    LANE_DONE,
    LANE_FAILED
};

/* One filter on one relay. */
struct trawl_lane {
    size_t relay;
    struct filter filter;
    enum lane_state state;
    net_ticket ticket;      /* of the page that is awaited */
    net_ticket live_ticket; /* of the first page, which stays open */
    struct event_list page;
    size_t sent; /* of this page, with those that match nothing */
    int64_t oldest;
    size_t cap; /* the relay gives at least so many at once */
    size_t pages;
};

struct trawl {
    struct trawl_terms terms;
    struct office *office;
    struct mailbox *mailbox;
    struct trawl_lane lanes[RELAYS_MAX * TRAWL_FILTERS_MAX];
    size_t lane_count;
    net_ticket vouchers[RELAYS_MAX];
    relay_set guarded;
    bool has_news;
    bool has_lost_one;
};

static void ask(struct trawl *trawl, struct trawl_lane *lane)
{
    const struct url *url = &trawl->office->relays[lane->relay].url;
    bool stays = trawl->terms.listens && lane->pages == 0;
    lane->ticket = (stays ? net_subscribe : net_query)(trawl->mailbox, url, &lane->filter, 1);
    if (stays)
        lane->live_ticket = lane->ticket;
    lane->state = LANE_READING;
    lane->sent = 0;
    lane->oldest = NEVER;
    lane->pages++;
}

static void start(struct trawl *trawl, struct trawl_lane *lane)
{
    if (lane->live_ticket)
        net_close(trawl->mailbox, lane->live_ticket);
    lane->filter.since = trawl->terms.since[lane->relay];
    lane->filter.until = 0;
    lane->filter.limit = FILTER_LIMIT_MAX;
    lane->cap = FILTER_RESULTS_MIN;
    lane->pages = 0;
    ask(trawl, lane);
}

struct trawl *trawl_new(struct reader *reader, const struct trawl_terms *terms, struct error *error)
{
    struct mailbox *mailbox = reader_new_mailbox(reader, error);
    if (!mailbox)
        return NULL;
    struct trawl *trawl = xcalloc(1, sizeof *trawl);
    trawl->terms = *terms;
    trawl->mailbox = mailbox;
    trawl->office = office_share(reader_office(reader));
    for (size_t relay = 0; relay < trawl->office->relay_count; relay++) {
        for (size_t i = 0; i < terms->filter_count; i++) {
            struct trawl_lane *lane = &trawl->lanes[trawl->lane_count++];
            lane->relay = relay;
            filter_copy(&lane->filter, &terms->filters[i]);
            start(trawl, lane);
        }
    }
    return trawl;
}

void trawl_free(struct trawl *trawl)
{
    for (size_t i = 0; i < trawl->lane_count; i++) {
        filter_clear(&trawl->lanes[i].filter);
        event_list_clear(&trawl->lanes[i].page);
    }
    mailbox_free(trawl->mailbox);
    office_free(trawl->office);
    free(trawl);
}

static void hand_over(struct trawl *trawl, struct event_list *events)
{
    if (events->count == 0)
        return;
    trawl->terms.take(trawl->terms.context, events);
    trawl->has_news = true;
    event_list_clear(events);
}

/* True if the lane now waits for the relay to let us in. Each relay is answered once. */
static bool meet_challenge(struct trawl *trawl, struct trawl_lane *lane,
                           const struct buf *challenge)
{
    if (!trawl->terms.is_private || challenge->length == 0 || trawl->vouchers[lane->relay])
        return false;
    if (!trawl->terms.vouch) {
        trawl->guarded |= (relay_set)1 << lane->relay;
        return false;
    }
    const struct url *url = &trawl->office->relays[lane->relay].url;
    SCOPED(draft) draft = {.kind = KIND_AUTH, .created_at = clock_now()};
    draft_tag(&draft, "relay", url->text, NULL);
    draft_tag(&draft, "challenge", buf_text(challenge), NULL);
    OWNED(event) *answer = trawl->terms.vouch(trawl->terms.context, &draft);
    trawl->vouchers[lane->relay] = net_publish(trawl->mailbox, url, answer);
    lane->state = LANE_PARKED;
    return true;
}

/* The next page is asked for before this one is judged, so that the relay works meanwhile. */
static void end_page(struct trawl *trawl, struct trawl_lane *lane, const struct message *end)
{
    lane->ticket = 0;
    if (!meet_challenge(trawl, lane, &end->body)) {
        struct filter *filter = &lane->filter;
        bool is_last = lane->sent < lane->cap;
        /* More than a page in one second can't be reached, and is passed over. */
        filter->until =
            filter->until && lane->oldest >= filter->until ? filter->until - 1 : lane->oldest;
        lane->cap = min_size(lane->sent, FILTER_LIMIT_MAX);
        if (end->type == MESSAGE_EOSE && (is_last || filter->until <= 0))
            lane->state = LANE_DONE;
        else if (end->type != MESSAGE_EOSE || lane->pages >= trawl->terms.pages_max)
            lane->state = LANE_FAILED;
        else
            ask(trawl, lane);
    }
    hand_over(trawl, &lane->page);
}

static void hear_page(struct trawl *trawl, struct trawl_lane *lane, struct message *message)
{
    if (message->type != MESSAGE_EVENT) {
        end_page(trawl, lane, message);
        return;
    }
    lane->sent++;
    lane->oldest = min_int64(lane->oldest, message->event->created_at);
    if (filter_matches(&lane->filter, message->event))
        event_list_add(&lane->page, TAKE(message->event));
}

static void hear_live(struct trawl *trawl, const struct trawl_lane *lane, struct message *message)
{
    struct filter timeless = lane->filter;
    timeless.since = timeless.until = 0;
    SCOPED(event_list) events = {0};
    if (message->type != MESSAGE_EVENT)
        trawl->has_lost_one = true;
    else if (filter_matches(&timeless, message->event))
        event_list_add(&events, TAKE(message->event));
    hand_over(trawl, &events);
}

static bool advance(struct trawl *trawl, struct patience patience)
{
    SCOPED(message) message = {0};
    if (!net_wait(trawl->mailbox, patience, &message))
        return false;
    for (size_t i = 0; i < trawl->lane_count; i++) {
        struct trawl_lane *lane = &trawl->lanes[i];
        if (message.ticket == lane->ticket)
            hear_page(trawl, lane, &message);
        else if (message.ticket == trawl->vouchers[lane->relay])
            start(trawl, lane);
        else if (message.ticket == lane->live_ticket && lane->state != LANE_PARKED)
            hear_live(trawl, lane, &message);
    }
    return true;
}

/* Gives the relays that are still at it too. */
static struct haul weigh(const struct trawl *trawl, relay_set *busy)
{
    size_t relays = trawl->office->relay_count;
    struct haul haul = {((relay_set)1 << relays) - 1, trawl->guarded, relays, .is_enough = false};
    *busy = 0;
    for (size_t i = 0; i < trawl->lane_count; i++) {
        const struct trawl_lane *lane = &trawl->lanes[i];
        if (lane->state != LANE_DONE)
            haul.answered &= ~((relay_set)1 << lane->relay);
        if (lane->state < LANE_DONE)
            *busy |= (relay_set)1 << lane->relay;
    }
    haul.is_enough = relay_set_count(haul.answered) >= office_answers_needed(trawl->office);
    return haul;
}

struct haul trawl_haul(struct trawl *trawl, struct patience patience)
{
    relay_set busy;
    struct haul haul = weigh(trawl, &busy);
    while (busy &&
           advance(trawl, patience_within(patience, haul.is_enough ? LINGER_MS : SILENCE_MS))) {
        haul = weigh(trawl, &busy);
        if (haul.is_enough)
            patience = patience_within(patience, LINGER_MOST_MS);
    }
    for (size_t i = 0; i < trawl->lane_count; i++)
        hand_over(trawl, &trawl->lanes[i].page);
    trawl->terms.vouch = NULL;
    return haul;
}

bool trawl_listen(struct trawl *trawl, struct patience patience)
{
    trawl->has_news = false;
    while (!trawl->has_news && !trawl->has_lost_one && advance(trawl, patience))
        continue;
    return trawl->has_news;
}
