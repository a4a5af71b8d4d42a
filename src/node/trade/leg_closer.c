#include "node/trade/leg_closer.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/link.h"
#include "core/rules/heart.h"
#include "node/home/policy.h"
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
    struct desk *desk;
    struct publisher *publisher;
    struct digest circle;
    pthread_t thread;
    struct cancel *news;
};

struct leg_closers {
    struct desk *desk;
    struct publisher *publisher;
    struct leg_closer **items;
    size_t count;
};

/* One pass over a circle's open legs. */
struct pass {
    struct desk *desk;
    struct publisher *publisher;
    const struct office *ours;
    struct reader *theirs;
    bool node_is_down;
    struct error error; /* why the last leg stayed open */
};

struct held_leg {
    int64_t height;
    int64_t at;
    struct errand *errand;
};

/* Those to one circle, the oldest first. Each errand is the caller's. */
static struct held_leg *legs_to(struct db *db, const struct digest *circle, size_t *count)
{
    struct state state = books_state(db);
    size_t open_count;
    struct open_leg *open = state_open_legs(&state, &open_count);
    struct held_leg *legs = NULL;
    *count = 0;
    for (size_t i = 0; i < open_count; i++) {
        struct held_leg leg = {open[i].height, open[i].at, errand_new(ERRAND_CLOSING)};
        leg.errand->event = event_copy(open[i].note);
        if (note_from_event(&leg.errand->note, open[i].note, NULL) &&
            digest_equal(&leg.errand->note.to_circle.id, circle))
            ARRAY_PUSH(legs, *count, leg);
        else
            errand_free(leg.errand);
    }
    open_legs_free(open, open_count);
    return legs;
}

/* Gives the height at which the other node says it has answered, or 0. */
static int64_t hand_over(struct pass *pass, const struct held_leg *leg)
{
    struct link link = link_of_office(pass->ours, LINK_HINTS_MAX);
    AUTO_FREE char *link_as_text = link_text(&link);
    struct api_request request = {
        .call = API_LEG, .height = leg->height, .event = leg->errand->event, .link = link_as_text};
    SCOPED(api_answer) answer = {0};
    pass->node_is_down = !call_node(pass->theirs, &request, desk_patience(pass->desk, CALL_MS),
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
    if (!blocks_find_note(pass->theirs, &note->id, desk_patience(pass->desk, CALL_MS), NULL))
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
        remote_final_block(pass->theirs, height, desk_patience(pass->desk, CALL_MS), &pass->error);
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

static bool settle(struct pass *pass, const struct held_leg *leg)
{
    struct settlement settlement = {
        .reader = pass->theirs,
        .note = &leg->errand->note,
        .sent_at = leg->at,
        .cancel = pass->desk->stop,
    };
    int64_t answered = 0;
    if (!settlement_read(&settlement, &answered, &leg->errand->findings, &pass->error))
        return false;
    return answered == 0 || read_answer(pass, leg->errand, answered);
}

static bool find_outcome(struct pass *pass, const struct held_leg *leg)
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
    struct patience patience = desk_patience(pass->desk, FINALITY_WAIT_MS);
    return publisher_await_block(pass->publisher, height, patience) ||
           fail(&pass->error, ERROR_NOT_FINAL);
}

static bool close_leg(struct pass *pass, struct held_leg *leg)
{
    if (!await_own_finality(pass, leg->height) || !find_outcome(pass, leg)) {
        errand_free(leg->errand);
        return false;
    }
    struct answer answer = desk_ask(pass->desk, leg->errand);
    if (answer.error.code)
        pass->error = answer.error;
    return !answer.error.code;
}

/* The listed link if the circle is still a partner, and else the payer's hints. */
static struct link link_to(const struct pass *pass, struct db *db, const struct note *note)
{
    struct state state = books_state(db);
    struct partnership listed;
    SCOPED(policy) policy = {0};
    const struct partner *partner = NULL;
    const struct link *link = NULL;
    if (office_is_governed(pass->ours))
        link = heart_partner(&listed, &state, &note->to_circle.id) ? &listed.link : NULL;
    else if (policy_load(&policy, pass->desk->setup->home, NULL) &&
             (partner = policy_partner(&policy, &note->to_circle.id)))
        link = &partner->link;
    return link && pin_equal(&link->pin, &note->to_circle) ? *link : link_of_note(note);
}

/* True if no leg stays open. */
static bool make_pass(struct leg_closer *closer, struct db *db, struct error *error)
{
    struct desk *desk = closer->desk;
    size_t count;
    AUTO_FREE struct held_leg *legs = legs_to(db, &closer->circle, &count);
    if (count == 0)
        return db_check(db, error);

    OWNED(office) *ours = ledger_share_office(desk->ledger);
    struct pass pass = {.desk = desk, .publisher = closer->publisher, .ours = ours};
    struct link link = link_to(&pass, db, &legs[0].errand->note);
    OWNED(db) *others = node_home_others(desk->setup->home, &pass.error);
    OWNED(reader) *theirs = others ? remote_reader(desk->setup, others, &link,
                                                   desk_patience(desk, CALL_MS), &pass.error)
                                   : NULL;
    pass.theirs = theirs;
    bool all_closed = theirs != NULL;
    for (size_t i = 0; i < count; i++) {
        if (theirs && !cancel_is_raised(desk->stop))
            all_closed &= close_leg(&pass, &legs[i]);
        else
            errand_free(legs[i].errand);
    }
    *error = pass.error;
    return all_closed;
}

static void *run(void *argument)
{
    struct leg_closer *closer = argument;
    struct desk *desk = closer->desk;
    OWNED(db) *db = setup_connect(desk->setup);
    for (size_t failures = 0; db && !cancel_is_raised(desk->stop);) {
        cancel_lower(closer->news);
        struct error error;
        failures = make_pass(closer, db, &error) ? 0 : failures + 1;
        if (failures == 1 && !cancel_is_raised(desk->stop))
            setup_log(desk->setup, _("Payments to circle %s are held, and will be tried again: %s"),
                      scope_hex(&closer->circle).text, error.message);

        struct patience pause = desk_patience(desk, NEVER);
        int64_t most_ms = failures < RETRIES_SOON ? RETRY_SOON_MS : RETRY_LATER_MS;
        if (failures > 0)
            pause = patience_within(pause, backoff_ms(failures, RETRY_FIRST_MS, most_ms));
        patience_wait(pause, cancel_fd(closer->news));
    }
    return NULL;
}

struct leg_closers *leg_closers_new(struct desk *desk, struct publisher *publisher)
{
    struct leg_closers *closers = xcalloc(1, sizeof *closers);
    closers->desk = desk;
    closers->publisher = publisher;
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
    *closer = (struct leg_closer){.desk = closers->desk,
                                  .publisher = closers->publisher,
                                  .circle = *circle,
                                  .news = cancel_new()};
    closer->thread = thread_start(run, closer);
    ARRAY_PUSH(closers->items, closers->count, closer);
    return closer;
}

void leg_closers_wake(struct leg_closers *closers, struct db *db)
{
    if (!closers->desk->setup->serves)
        return;
    struct state state = books_state(db);
    size_t count;
    struct open_leg *legs = state_open_legs(&state, &count);
    for (size_t i = 0; i < count; i++) {
        struct note note;
        if (note_from_event(&note, legs[i].note, NULL))
            cancel_raise(closer_to(closers, &note.to_circle.id)->news);
    }
    open_legs_free(legs, count);
}
