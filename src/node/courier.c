#include "node/courier.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "node/abroad.h"
#include "node/policy.h"
#include "node/publisher.h"
#include "node/settlement.h"
#include "reader/blocks.h"
#include "reader/call.h"
#include "store/evidence.h"

enum {
    CALL_MS = 20000,
    RETRY_FIRST_MS = 200,
    RETRY_SOON_MS = 4000,
    RETRY_LATER_MS = 60000,
    RETRIES_SOON = 150
};

struct courier {
    struct node *node;
    struct digest circle;
    pthread_t thread;
    struct cancel *news;
};

struct couriers {
    struct node *node;
    struct courier **items;
    size_t count;
};

/* One pass over a circle's open legs. */
struct trip {
    struct node *node;
    const struct office *ours;
    struct reader *theirs;
    bool node_is_down;
    struct error error; /* why the last leg stayed open */
};

struct open_leg {
    int64_t row;
    int64_t height;
    int64_t at;
    struct errand *errand;
};

static bool next_leg(struct db *db, const struct digest *circle, struct open_leg *leg)
{
    SCOPED(rows) rows = db_query(db,
                                 "SELECT rowid, height, at, event FROM open_legs"
                                 "  WHERE circle = ?1 AND rowid > ?2 ORDER BY rowid LIMIT 1",
                                 db_digest(circle), db_int(leg->row));
    if (!rows_next(&rows))
        return false;
    OWNED(event) *event = rows_event(&rows, 3);
    *leg = (struct open_leg){rows_int(&rows, 0), rows_int(&rows, 1), rows_int(&rows, 2),
                             event ? errand_of_note(ERRAND_CLOSING, event, NULL) : NULL};
    return leg->errand != NULL;
}

/* Gives the height at which the other node says it has answered, or 0. */
static int64_t hand_over(struct trip *trip, const struct open_leg *leg)
{
    struct link link = office_link(trip->ours);
    AUTO_FREE char *link_as_text = link_text(&link);
    struct api_request request = {
        .call = API_LEG, .height = leg->height, .event = leg->errand->event, .link = link_as_text};
    SCOPED(api_answer) answer = {0};
    trip->node_is_down = !call_node(trip->theirs, &request, node_patience(trip->node, CALL_MS),
                                    &answer, &trip->error);
    if (answer.type == ANSWER_BOOKED)
        return answer.height;
    if (!trip->node_is_down)
        error_set(&trip->error, answer.type == ANSWER_REFUSAL ? answer.refusal : ERROR_BAD_ANSWER);
    return 0;
}

/* The same as their relays tell it. */
static int64_t look_for_answer(struct trip *trip, const struct note *note)
{
    if (!blocks_find_note(trip->theirs, &note->id, node_patience(trip->node, CALL_MS), NULL))
        return 0;
    struct bookings bookings = evidence_bookings(reader_evidence(trip->theirs), &note->id);
    return bookings.xin ? bookings.xin : bookings.rej;
}

/* Believes only a final block of theirs that books this very note. */
static bool read_answer(struct trip *trip, struct errand *errand, int64_t height)
{
    if (height == 0)
        return false;
    OWNED(block) *block =
        abroad_final_block(trip->theirs, height, node_patience(trip->node, CALL_MS), &trip->error);
    if (!block)
        return false;
    if (!block_entry(block, ENTRY_XIN, &errand->note.id)) {
        const struct entry *rejection = block_entry(block, ENTRY_REJ, &errand->note.id);
        if (!rejection)
            return fail(&trip->error, ERROR_BAD_ANSWER);
        errand->findings.reason = rejection->reason ? rejection->reason : ERROR_NO_PARTNER;
    }
    findings_rest_on(&errand->findings, trip->theirs, block);
    return true;
}

static bool settle(struct trip *trip, const struct open_leg *leg)
{
    struct settlement settlement = {
        .reader = trip->theirs,
        .note = &leg->errand->note,
        .sent_at = leg->at,
        .cancel = trip->node->stop,
    };
    int64_t answered = 0;
    if (!settlement_read(&settlement, &answered, &leg->errand->findings, &trip->error))
        return false;
    return answered == 0 || read_answer(trip, leg->errand, answered);
}

static bool find_outcome(struct trip *trip, const struct open_leg *leg)
{
    struct errand *errand = leg->errand;
    if (!trip->node_is_down && read_answer(trip, errand, hand_over(trip, leg)))
        return true;
    if (read_answer(trip, errand, look_for_answer(trip, &errand->note)))
        return true;
    return clock_now() - leg->at >= trip->ours->params.xcheck_s && settle(trip, leg);
}

static bool await_own_finality(struct trip *trip, int64_t height)
{
    struct patience patience = node_patience(trip->node, FINALITY_WAIT_MS);
    return publisher_await_block(trip->node->publisher, height, patience) ||
           fail(&trip->error, ERROR_NOT_FINAL);
}

static bool close_leg(struct trip *trip, struct open_leg *leg)
{
    if (!await_own_finality(trip, leg->height) || !find_outcome(trip, leg)) {
        errand_free(leg->errand);
        return false;
    }
    struct answer answer = node_ask(trip->node, leg->errand);
    if (answer.error.code)
        trip->error = answer.error;
    return !answer.error.code;
}

/* The operator's link if the circle is still a partner, and else the payer's hints. */
static struct link link_to(const struct node *node, const struct note *note)
{
    SCOPED(policy) policy = {0};
    const struct partner *partner = policy_load(&policy, node->setup.home, NULL)
                                        ? policy_partner(&policy, &note->to_circle.id)
                                        : NULL;
    if (partner && pin_equal(&partner->link.pin, &note->to_circle))
        return partner->link;
    struct link link = {.pin = note->to_circle, .hint_count = note->hint_count};
    for (size_t i = 0; i < note->hint_count; i++)
        link.hints[i] = note->hints[i];
    return link;
}

/* True if no leg stays open. */
static bool make_trip(struct courier *courier, struct db *db, struct error *error)
{
    struct node *node = courier->node;
    struct open_leg leg = {0};
    if (!next_leg(db, &courier->circle, &leg))
        return db_check(db, error);

    struct link link = link_to(node, &leg.errand->note);
    OWNED(office) *ours = ledger_share_office(node->ledger);
    OWNED(db) *others = node_home_others(node->setup.home, error);
    OWNED(reader) *theirs =
        others ? abroad_reader(&node->setup, others, &link, node_patience(node, CALL_MS), error)
               : NULL;
    if (!theirs) {
        errand_free(leg.errand);
        return false;
    }
    struct trip trip = {.node = node, .ours = ours, .theirs = theirs};
    bool all_closed = true;
    do
        all_closed &= close_leg(&trip, &leg);
    while (!cancel_is_raised(node->stop) && next_leg(db, &courier->circle, &leg));
    *error = trip.error;
    return all_closed;
}

static void *run(void *argument)
{
    struct courier *courier = argument;
    struct node *node = courier->node;
    OWNED(db) *db = node_connect(node);
    for (size_t failures = 0; db && !cancel_is_raised(node->stop);) {
        cancel_lower(courier->news);
        struct error error;
        failures = make_trip(courier, db, &error) ? 0 : failures + 1;
        if (failures == 1 && !cancel_is_raised(node->stop))
            node_log(node, _("Payments to circle %s are held, and will be tried again: %s"),
                     scope_hex(&courier->circle).text, error.message);

        struct patience pause = {.deadline = NEVER, .cancel = node->stop};
        int64_t most_ms = failures < RETRIES_SOON ? RETRY_SOON_MS : RETRY_LATER_MS;
        if (failures > 0)
            pause = patience_within(pause, backoff_ms(failures, RETRY_FIRST_MS, most_ms));
        patience_wait(pause, cancel_fd(courier->news));
    }
    return NULL;
}

struct couriers *couriers_new(struct node *node)
{
    struct couriers *couriers = xcalloc(1, sizeof *couriers);
    couriers->node = node;
    return couriers;
}

void couriers_free(struct couriers *couriers)
{
    for (size_t i = 0; i < couriers->count; i++) {
        pthread_join(couriers->items[i]->thread, NULL);
        cancel_free(couriers->items[i]->news);
        free(couriers->items[i]);
    }
    free(couriers->items);
    free(couriers);
}

static struct courier *courier_to(struct couriers *couriers, const struct digest *circle)
{
    for (size_t i = 0; i < couriers->count; i++)
        if (digest_equal(&couriers->items[i]->circle, circle))
            return couriers->items[i];
    struct courier *courier = xmalloc(sizeof *courier);
    *courier = (struct courier){.node = couriers->node, .circle = *circle, .news = cancel_new()};
    courier->thread = thread_start(run, courier);
    ARRAY_PUSH(couriers->items, couriers->count, courier);
    return courier;
}

void couriers_rouse(struct couriers *couriers, struct db *db)
{
    if (!couriers->node->setup.serves)
        return;
    SCOPED(rows) rows = db_query(db, "SELECT DISTINCT circle FROM open_legs");
    while (rows_next(&rows)) {
        struct digest circle = rows_digest(&rows, 0);
        cancel_raise(courier_to(couriers, &circle)->news);
    }
}
