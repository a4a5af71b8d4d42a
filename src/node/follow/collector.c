#include "node/follow/collector.h"

#include "base/memory.h"
#include "core/wire/query.h"
#include "node/follow/catch_up.h"
#include "node/follow/sweep.h"

#include <string.h>

enum {
    /* Asking afresh revives dead subscriptions, and brings back notes that came too early. */
    ROUND_MS = 15000,
    ROUND_MOST_MS = 120000, /* while pages keep coming */
    PAGE_MS = 5000,
    GATHER_MS = 300,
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
static void take_note(struct desk *desk, struct db *db, struct seen *seen,
                      const struct event *event)
{
    struct note note;
    struct digest *slot = slot_of(seen, &event->id);
    if (digest_equal(slot, &event->id) || !note_from_event(&note, event, NULL) ||
        !digest_equal(&note.from_circle, &desk->pin.id))
        return;
    struct state state = books_state(db);
    if (!ledger_has_member(desk->ledger, &note.payer) ||
        state_booked(&state, trace_of_note(TRACE_SALT, &note)).height > 0)
        return;
    struct errand *errand = errand_of_note(ERRAND_NOTE, event, NULL);
    if (!errand)
        return;
    *slot = event->id;
    queue_put(desk->errands, errand);
}

/* Relays give the newest first, and a steward's acts count only in order: so they are gathered. */
struct acts {
    struct errand **items;
    size_t count;
    int64_t due; /* by clock_ms(), when they go to the booker */
};

static bool is_waiting(struct db *db, const struct act *join)
{
    return !join->has_invite && db_number(db,
                                          "SELECT 1 FROM applicants WHERE key = ?1"
                                          "  AND json_extract(act, '$.created_at') >= ?2",
                                          db_key(&join->author), db_int(join->created_at));
}

/* An operator hears joins by the API alone, and of other acts only a member's leaving. */
static void take_act(struct desk *desk, struct db *db, struct seen *seen, struct acts *acts,
                     const struct event *event)
{
    struct act act;
    struct state state = books_state(db);
    struct digest *slot = slot_of(seen, &event->id);
    if (digest_equal(slot, &event->id) || !act_from_event(&act, event) ||
        state_act_height(&state, &event->id) > 0)
        return;
    OWNED(office) *office = ledger_share_office(desk->ledger);
    bool is_member = ledger_has_member(desk->ledger, &act.author);
    bool is_asking = act.type == ACT_JOIN && !is_waiting(db, &act);
    if (office_is_governed(office) ? !is_member && !is_asking : !is_member || act.type != ACT_LEAVE)
        return;
    struct errand *errand =
        errand_of_act(&(struct api_request){.event = event}, &desk->pin.id, NULL);
    if (!errand)
        return;
    *slot = event->id;
    if (acts->count == 0)
        acts->due = clock_ms() + GATHER_MS;
    ARRAY_PUSH(acts->items, acts->count, errand);
}

/* Within a second, a vote comes after what it may be about. */
static int compare_acts(const void *a, const void *b)
{
    const struct act *first = (*(struct errand *const *)a)->act;
    const struct act *second = (*(struct errand *const *)b)->act;
    if (first->created_at != second->created_at)
        return first->created_at < second->created_at ? -1 : 1;
    return (first->type == ACT_VOTE) - (second->type == ACT_VOTE);
}

static void hand_in(struct desk *desk, struct acts *acts)
{
    array_sort(acts->items, acts->count, sizeof *acts->items, compare_acts);
    for (size_t i = 0; i < acts->count; i++)
        queue_put(desk->errands, acts->items[i]);
    free(acts->items);
    *acts = (struct acts){.due = NEVER};
}

static void watch_block(struct desk *desk, struct db *db, const struct office *office,
                        const struct event *event)
{
    int64_t height = catch_up_foreign_height(db, office, event);
    if (db_check(db, NULL) && height > 0 && desk->is_alone) {
        catch_up_doubt(desk->setup->home, NULL);
        desk->signed_elsewhere = height;
    }
}

/* Notes that have just expired are taken too: each earns the block that proves it dead. */
static void listen_for_a_round(struct desk *desk, struct db *db, int64_t idle_since)
{
    OWNED(office) *office = ledger_share_office(desk->ledger);
    OWNED(mailbox) *mailbox = mailbox_new(desk->setup->net, desk->setup->allow_local);
    int64_t since = idle_since - office->params.note_ttl_s - LOOK_BACK_S;
    SCOPED(filter) filter = query_notes(&desk->pin.id, since, FILTER_LIMIT_MAX);
    SCOPED(filter) newest = query_tip(&desk->pin.id, 1);
    filter_add_author(&newest, &office->proposer);

    /* A twin is heard at once by the next few heights, and else by the tip of the next round. */
    int64_t heights[HEIGHTS_WATCHED] = {books_tip(db, NEWEST).height + 1};
    for (size_t i = 1; i < HEIGHTS_WATCHED; i++)
        heights[i] = heights[i - 1] + 1;
    SCOPED(filter) next = query_heights(&desk->pin.id, heights, HEIGHTS_WATCHED, 1);
    filter_add_author(&next, &office->proposer);
    OWNED(sweep) *sweep = sweep_new(mailbox, office, &filter, db);
    SCOPED(filter) of_acts = {.since = clock_now() - act_lifetime(office) - LOOK_BACK_S,
                              .limit = FILTER_LIMIT_MAX};
    filter_add_kind(&of_acts, KIND_ACT);
    filter_add_tag(&of_acts, 'c', digest_hex(&desk->pin.id).text);
    OWNED(sweep) *act_sweep = sweep_new(mailbox, office, &of_acts, db);
    for (size_t i = 0; desk->is_alone && i < office->relay_count; i++)
        net_query(mailbox, &office->relays[i].url, &newest, 1);
    for (size_t i = 0; desk->is_alone && i < office->relay_count; i++)
        net_subscribe(mailbox, &office->relays[i].url, &next, 1);

    AUTO_FREE struct seen *seen = xcalloc(1, sizeof *seen);
    struct patience round = desk_patience(desk, ROUND_MS);
    int64_t latest_end = clock_ms() + ROUND_MOST_MS;
    struct acts acts = {.due = NEVER};
    while (!patience_is_over(round)) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, (struct patience){min_int64(round.deadline, acts.due), round.cancel},
                      &message)) {
            hand_in(desk, &acts);
            continue;
        }
        if (sweep_follow(sweep, &message) || sweep_follow(act_sweep, &message))
            round.deadline = min_int64(max_int64(round.deadline, clock_ms() + PAGE_MS), latest_end);
        if (message.type != MESSAGE_EVENT)
            continue;
        if (message.event->kind == KIND_BLOCK)
            watch_block(desk, db, office, message.event);
        else if (message.event->kind == KIND_ACT)
            take_act(desk, db, seen, &acts, message.event);
        else
            take_note(desk, db, seen, message.event);
    }
    hand_in(desk, &acts);
}

void *collector_run(void *argument)
{
    struct desk *desk = argument;
    OWNED(db) *db = setup_connect(desk->setup);
    if (!db)
        return NULL;
    int64_t idle_since = books_tip(db, NEWEST).at;
    while (desk_await_signing(desk)) {
        listen_for_a_round(desk, db, idle_since);
        idle_since = clock_now();
    }
    return NULL;
}
