#include "node/sync/collector.h"

#include "base/memory.h"
#include "core/wire/query.h"
#include "node/sync/catch_up.h"
#include "node/sync/sweep.h"

#include <string.h>

enum {
    /* Asking afresh revives dead subscriptions, and brings back notes that came too early. */
    ROUND_MS = 15000,
    ROUND_MOST_MS = 120000, /* while pages keep coming */
    PAGE_MS = 5000,
    HEIGHTS_WATCHED = 16,
    SEEN_SLOTS = 4096,
    LOOK_BACK_S = 120
};

/* Keeps the copies of a note on other relays from being checked again within a round. */
struct seen {
    struct digest ids[SEEN_SLOTS];
};

static struct digest *slot_of(struct seen *seen, const struct digest *id)
{
    size_t number;
    memcpy(&number, id->bytes, sizeof number);
    return &seen->ids[number % SEEN_SLOTS];
}

/* A stranger's note, and one whose salt is booked, can change nothing. */
static void take_note(struct node *node, struct db *db, struct seen *seen,
                      const struct event *event)
{
    struct note note;
    struct digest *slot = slot_of(seen, &event->id);
    if (digest_equal(slot, &event->id) || !note_from_event(&note, event, NULL) ||
        !digest_equal(&note.from_circle, &node->pin.id))
        return;
    struct mark salt = mark_of(MARK_SALT, &note);
    if (books_join(db, &note.payer, NULL) == 0 || books_mark(db, &salt, NULL) > 0)
        return;
    struct errand *errand = errand_of_note(ERRAND_NOTE, event, NULL);
    if (!errand)
        return;
    *slot = event->id;
    node_submit(node, errand);
}

static void watch_block(struct node *node, struct db *db, const struct office *office,
                        const struct event *event)
{
    int64_t height = catch_up_foreign_height(db, office, event);
    if (db_check(db, NULL) && height > 0) {
        catch_up_doubt(node->setup.home, NULL);
        node->signed_elsewhere = height;
    }
}

/* Notes that have just expired are taken too: each earns the block that proves it dead. */
static void listen_for_a_round(struct node *node, struct db *db, int64_t idle_since)
{
    OWNED(office) *office = ledger_share_office(node->ledger);
    OWNED(mailbox) *mailbox = mailbox_new(node->setup.net, node->setup.allow_local);
    int64_t since = idle_since - office->params.note_ttl_s - LOOK_BACK_S;
    SCOPED(filter) filter = query_notes(&node->pin.id, since, FILTER_LIMIT_MAX);
    SCOPED(filter) newest = query_tip(&node->pin.id, 1);
    filter_add_author(&newest, &office->proposer);

    /* A twin is heard at once by the next few heights, and else by the tip of the next round. */
    int64_t heights[HEIGHTS_WATCHED] = {books_tip(db, NEWEST).height + 1};
    for (size_t i = 1; i < HEIGHTS_WATCHED; i++)
        heights[i] = heights[i - 1] + 1;
    SCOPED(filter) next = query_heights(&node->pin.id, heights, HEIGHTS_WATCHED, 1);
    filter_add_author(&next, &office->proposer);
    OWNED(sweep) *sweep = sweep_new(mailbox, office, &filter, db);
    for (size_t i = 0; i < office->relay_count; i++)
        net_query(mailbox, &office->relays[i].url, &newest, 1);
    for (size_t i = 0; i < office->relay_count; i++)
        net_subscribe(mailbox, &office->relays[i].url, &next, 1);

    AUTO_FREE struct seen *seen = xcalloc(1, sizeof *seen);
    struct patience round = node_patience(node, ROUND_MS);
    int64_t latest_end = clock_ms() + ROUND_MOST_MS;
    for (;;) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, round, &message))
            return;
        if (sweep_follow(sweep, &message))
            round.deadline = min_int64(max_int64(round.deadline, clock_ms() + PAGE_MS), latest_end);
        if (message.type != MESSAGE_EVENT)
            continue;
        if (message.event->kind == KIND_BLOCK)
            watch_block(node, db, office, message.event);
        else
            take_note(node, db, seen, message.event);
    }
}

void *collector_run(void *argument)
{
    struct node *node = argument;
    OWNED(db) *db = node_connect(node);
    if (!db)
        return NULL;
    int64_t idle_since = books_tip(db, NEWEST).at;
    while (node_await_signing(node)) {
        listen_for_a_round(node, db, idle_since);
        idle_since = clock_now();
    }
    return NULL;
}
