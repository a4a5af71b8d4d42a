#include "node/trade/leg_closer.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/link.h"
#include "node/home/policy.h"
#include "node/sync/publisher.h"
#include "node/trade/remote.h"
#include "node/trade/settlement.h"
#include "reader/ask/call.h"
#include "reader/prove/blocks.h"
#include "store/evidence.h"

enum {
    CALL_MS = 20000,
    RETRY_FIRST_MS = 200,
    RETRY_SOON_MS = 4000,
    RETRY_LATER_MS = 60000,
    RETRIES_SOON = 150
};

struct leg_closer {
    struct node *node;
    struct digest circle;
    pthread_t thread;
    struct cancel *news;
};

struct leg_closers {
    struct node *node;
    struct leg_closer **items;
    size_t count;
};

/* One pass over a circle's open legs. */
struct pass {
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
static int64_t hand_over(struct pass *pass, const struct open_leg *leg)
{
    struct link link = link_of_office(pass->ours, LINK_HINTS_MAX);
    AUTO_FREE char *link_as_text = link_text(&link);
    struct api_request request = {
        .call = API_LEG, .height = leg->height, .event = leg->errand->event, .link = link_as_text};
    SCOPED(api_answer) answer = {0};
    pass->node_is_down = !call_node(pass->theirs, &request, node_patience(pass->node, CALL_MS),
                                    &answer, &pass->error);
    if (answer.type == ANSWER_BOOKED)
        return answer.height;
    if (!pass->node_is_down)
        error_set(&pass->error, answer.type == ANSWER_REFUSAL ? answer.refusal : ERROR_BAD_ANSWER);
    return 0;
}

/* The same as their relays tell it. */
static int64_t look_for_answer(struct pass *pass, const struct note *note)
{
    if (!blocks_find_note(pass->theirs, &note->id, node_patience(pass->node, CALL_MS), NULL))
        return 0;
    struct bookings bookings = evidence_bookings(reader_evidence(pass->theirs), &note->id);
    return bookings.xin ? bookings.xin : bookings.rej;
}

/* Believes only a final block of theirs that books this very note. */
static bool read_answer(struct pass *pass, struct errand *errand, int64_t height)
{
    if (height == 0)
        return false;
    OWNED(block) *block =
        remote_final_block(pass->theirs, height, node_patience(pass->node, CALL_MS), &pass->error);
    if (!block)
        return false;
    if (!block_entry(block, ENTRY_XIN, &errand->note.id)) {
        const struct entry *rejection = block_entry(block, ENTRY_REJ, &errand->note.id);
        if (!rejection)
            return fail(&pass->error, ERROR_BAD_ANSWER);
        errand->findings.reason = rejection->reason ? rejection->reason : ERROR_NO_PARTNER;
    }
    findings_rest_on(&errand->findings, pass->theirs, block);
    return true;
}

static bool settle(struct pass *pass, const struct open_leg *leg)
{
    struct settlement settlement = {
        .reader = pass->theirs,
        .note = &leg->errand->note,
        .sent_at = leg->at,
        .cancel = pass->node->stop,
    };
    int64_t answered = 0;
    if (!settlement_read(&settlement, &answered, &leg->errand->findings, &pass->error))
        return false;
    return answered == 0 || read_answer(pass, leg->errand, answered);
}

static bool find_outcome(struct pass *pass, const struct open_leg *leg)
{
    struct errand *errand = leg->errand;
    if (!pass->node_is_down && read_answer(pass, errand, hand_over(pass, leg)))
        return true;
    if (read_answer(pass, errand, look_for_answer(pass, &errand->note)))
        return true;
    return clock_now() - leg->at >= pass->ours->params.xcheck_s && settle(pass, leg);
}

static bool await_own_finality(struct pass *pass, int64_t height)
{
    struct patience patience = node_patience(pass->node, FINALITY_WAIT_MS);
    return publisher_await_block(pass->node->publisher, height, patience) ||
           fail(&pass->error, ERROR_NOT_FINAL);
}

static bool close_leg(struct pass *pass, struct open_leg *leg)
{
    if (!await_own_finality(pass, leg->height) || !find_outcome(pass, leg)) {
        errand_free(leg->errand);
        return false;
    }
    struct answer answer = node_ask(pass->node, leg->errand);
    if (answer.error.code)
        pass->error = answer.error;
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
    return link_of_note(note);
}

/* True if no leg stays open. */
static bool make_pass(struct leg_closer *closer, struct db *db, struct error *error)
{
    struct node *node = closer->node;
    struct open_leg leg = {0};
    if (!next_leg(db, &closer->circle, &leg))
        return db_check(db, error);

    struct link link = link_to(node, &leg.errand->note);
    OWNED(office) *ours = ledger_share_office(node->ledger);
    OWNED(db) *others = node_home_others(node->setup.home, error);
    OWNED(reader) *theirs =
        others ? remote_reader(&node->setup, others, &link, node_patience(node, CALL_MS), error)
               : NULL;
    if (!theirs) {
        errand_free(leg.errand);
        return false;
    }
    struct pass pass = {.node = node, .ours = ours, .theirs = theirs};
    bool all_closed = true;
    do
        all_closed &= close_leg(&pass, &leg);
    while (!cancel_is_raised(node->stop) && next_leg(db, &closer->circle, &leg));
    *error = pass.error;
    return all_closed;
}

static void *run(void *argument)
{
    struct leg_closer *closer = argument;
    struct node *node = closer->node;
    OWNED(db) *db = node_connect(node);
    for (size_t failures = 0; db && !cancel_is_raised(node->stop);) {
        cancel_lower(closer->news);
        struct error error;
        failures = make_pass(closer, db, &error) ? 0 : failures + 1;
        if (failures == 1 && !cancel_is_raised(node->stop))
            node_log(node, _("Payments to circle %s are held, and will be tried again: %s"),
                     scope_hex(&closer->circle).text, error.message);

        struct patience pause = node_lifetime(node);
        int64_t most_ms = failures < RETRIES_SOON ? RETRY_SOON_MS : RETRY_LATER_MS;
        if (failures > 0)
            pause = patience_within(pause, backoff_ms(failures, RETRY_FIRST_MS, most_ms));
        patience_wait(pause, cancel_fd(closer->news));
    }
    return NULL;
}

struct leg_closers *leg_closers_new(struct node *node)
{
    struct leg_closers *closers = xcalloc(1, sizeof *closers);
    closers->node = node;
    return closers;
}

void leg_closers_free(struct leg_closers *closers)
{
    for (size_t i = 0; i < closers->count; i++) {
        pthread_join(closers->items[i]->thread, NULL);
        cancel_free(closers->items[i]->news);
        free(closers->items[i]);
    }
    free(closers->items);
    free(closers);
}

static struct leg_closer *closer_to(struct leg_closers *closers, const struct digest *circle)
{
    for (size_t i = 0; i < closers->count; i++)
        if (digest_equal(&closers->items[i]->circle, circle))
            return closers->items[i];
    struct leg_closer *closer = xmalloc(sizeof *closer);
    *closer = (struct leg_closer){.node = closers->node, .circle = *circle, .news = cancel_new()};
    closer->thread = thread_start(run, closer);
    ARRAY_PUSH(closers->items, closers->count, closer);
    return closer;
}

void leg_closers_wake(struct leg_closers *closers, struct db *db)
{
    if (!closers->node->setup.serves)
        return;
    SCOPED(rows) rows = db_query(db, "SELECT DISTINCT circle FROM open_legs");
    while (rows_next(&rows)) {
        struct digest circle = rows_digest(&rows, 0);
        cancel_raise(closer_to(closers, &circle)->news);
    }
}
