#include "node/booking/booker.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "node/booking/queue.h"
#include "node/booking/rules.h"
#include "node/ledger/sealer.h"
#include "node/sync/catch_up.h"
#include "node/sync/clock_check.h"
#include "node/sync/publisher.h"
#include "node/trade/leg_closer.h"

enum {
    TICK_MS = 500,
    BATCH_ERRANDS_MAX = 1024,
    RETRY_FIRST_MS = 200,
    RETRY_MOST_MS = 5000,
    CLOCK_JUMP_S = 30,
    UNCHECKED_JUMP_MAX_S = 900,
    DOWNTIME_DAYS_MAX = 30
};

static rule *const rules[] = {
    [ERRAND_NOTE] = rule_note,         [ERRAND_ARRIVAL] = rule_arrival,
    [ERRAND_CLOSING] = rule_closing,   [ERRAND_JOIN] = rule_join,
    [ERRAND_ATTEST] = rule_attest,     [ERRAND_QUOTE] = rule_quote,
    [ERRAND_ADMIT] = rule_admit,       [ERRAND_LIMIT] = rule_limit,
    [ERRAND_LEAVE] = rule_leave,       [ERRAND_RELAY] = rule_roles,
    [ERRAND_API] = rule_roles,         [ERRAND_WITHDRAW] = rule_withdraw,
    [ERRAND_REGISTER] = rule_register,
};

struct booker {
    struct node *node;
    struct errand *carried; /* that didn't fit the last block */
    bool has_failed;        /* to commit, and has written nothing since */
    bool has_believed;      /* the clock, since the start */
    int64_t clock_offset;   /* between the two clocks, when they were last believed */
    int64_t progress_due;   /* by clock_ms() */
};

static int64_t clock_offset(int64_t now)
{
    return now - clock_ms() / MS_PER_SECOND;
}

/* No block may be earlier than the tip, or fall into a day that is sealed. */
static int64_t earliest_time(const struct ledger *ledger)
{
    return max_int64(ledger->tip.at, sealer_sealed_until(ledger->db));
}

/* With no relay that judges dates, only a clock that has moved a likely way is believed. */
static bool check_unproven_clock(const struct booker *booker, int64_t now, struct error *error)
{
    if (booker->has_believed && clock_offset(now) - booker->clock_offset > UNCHECKED_JUMP_MAX_S)
        return failf(error, ERROR_CLOCK,
                     _("This machine's clock has jumped ahead, and no relay can confirm it. Set "
                       "it back, or start the node again if it is right."));
    if ((now - earliest_time(booker->node->ledger)) / SECONDS_PER_DAY > DOWNTIME_DAYS_MAX &&
        !booker->node->setup.force)
        return failf(error, ERROR_CLOCK,
                     _("By this machine's clock the circle has stood still for over %d days. If "
                       "that is true, start again with --force."),
                     DOWNTIME_DAYS_MAX);
    return true;
}

static bool confirm_clock(struct booker *booker, relay_set reached, struct error *error)
{
    const struct node *node = booker->node;
    const struct ledger *ledger = node->ledger;
    const struct url *relays[RELAYS_MAX];
    struct clock_check check = {
        .net = node->setup.net,
        .allow_local = node->setup.allow_local,
        .cancel = node->stop,
        .signer = keyset_proposer(&node->keyset),
        .relays = relays,
        .api = &ledger->office->api,
        .now = clock_now(),
        .past = ledger->tip.at,
    };
    int64_t offset = clock_offset(check.now);
    if (earliest_time(ledger) - check.now > NOTE_EARLY_S)
        return failf(error, ERROR_CLOCK,
                     _("This machine's clock is behind the circle's last block. Set the clock."));
    for (size_t i = 0; i < ledger->office->relay_count; i++)
        if (reached & (1U << i))
            relays[check.relay_count++] = &ledger->office->relays[i].url;

    /* The operator may overrule one relay, whose own clock may be wrong.
     */
    struct clock_votes votes = clock_check_ask(&check);
    if (votes.ahead > votes.right &&
        !(node->setup.force && votes.ahead == 1 && votes.takers >= FINAL_COPIES))
        return clock_check_fail(error);
    if (votes.takers == 0)
        return failf(error, ERROR_NOT_PUBLISHED,
                     _("No relay takes an event, so the clock can't be checked. Run \"krog-node "
                       "doctor\"."));
    if (votes.right == 0 && !check_unproven_clock(booker, check.now, error))
        return false;
    booker->has_believed = true;
    booker->clock_offset = offset;
    return true;
}

static void turn_away(struct booker *booker, const struct error *trouble)
{
    node_set_trouble(booker->node, trouble);
    if (booker->carried)
        errand_refuse(TAKE(booker->carried), ERROR_BUSY);
    queue_turn_away(booker->node->errands);
}

/* Errands wait for the first try, and are turned away from then on. False if the node stops. */
static bool await_relays(struct booker *booker)
{
    struct node *node = booker->node;
    for (size_t failures = 1;; failures++) {
        struct error error;
        relay_set reached;
        if (catch_up_and_confirm(node, &reached, &error) && confirm_clock(booker, reached, &error))
            return true;
        if (cancel_is_raised(node->stop))
            return false;
        struct patience pause =
            node_patience(node, backoff_ms(failures, RETRY_FIRST_MS, RETRY_MOST_MS));
        do
            turn_away(booker, &error);
        while (queue_wait(node->errands, pause) && !patience_is_over(pause));
    }
}

static bool check_alone(const struct node *node, struct error *error)
{
    int64_t height = node->signed_elsewhere;
    return height == 0 || failf(error, ERROR_FORK,
                                _("Another copy of this node has signed block %lld. Stop one of "
                                  "them for good, and start the other again."),
                                (long long)height);
}

static struct errand *next_errand(struct booker *booker)
{
    return booker->carried ? TAKE(booker->carried) : queue_take(booker->node->errands);
}

/* All that wait go into one block, so a lone payment is quick and a rush is cheap. */
static bool book_batch(struct booker *booker, int64_t at, struct error *error)
{
    struct errand *errand = next_errand(booker);
    if (!errand)
        return true;
    struct batch batch;
    batch_begin(&batch, booker->node, at);
    for (size_t count = 1; errand; count++) {
        enum ruling ruling = rules[errand->type](&batch, errand);
        if (ruling == RULING_NEXT_BLOCK) {
            booker->carried = errand;
            break;
        }
        if (ruling == RULING_ANSWERED)
            ARRAY_PUSH(batch.answered, batch.answered_count, errand);
        errand = count < BATCH_ERRANDS_MAX ? next_errand(booker) : NULL;
    }
    return batch_commit(&batch, error);
}

static bool seal_days(struct node *node, int64_t at, struct error *error)
{
    struct day sealed;
    while (!cancel_is_raised(node->stop) && sealer_is_due(node->ledger, at)) {
        if (!sealer_seal_day(node->ledger, &node->keyset, &sealed, error))
            return false;
        node_log(node, _("Sealed %s at block %lld."), day_text(sealed).text,
                 (long long)node->ledger->tip.height);
        publisher_announce(node->publisher, node->ledger->db);
    }
    return !cancel_is_raised(node->stop) || fail(error, ERROR_CANCELLED);
}

/* An idle node writes nothing, and would otherwise look well again on a disk that is still full. */
static bool try_writing(struct db *db, struct error *error)
{
    db_begin(db, DB_DURABLE);
    db_run(db, "INSERT INTO refusals VALUES ('', '', 0)");
    db_run(db, "DELETE FROM refusals WHERE note = ''");
    return db_commit(db, error);
}

/* False if the clock has jumped, and must be confirmed before anything more is signed. */
static bool work(struct booker *booker)
{
    struct node *node = booker->node;
    int64_t now = clock_now();
    if (llabs(clock_offset(now) - booker->clock_offset) > CLOCK_JUMP_S)
        return false;
    booker->clock_offset = clock_offset(now);

    int64_t at = max_int64(now, earliest_time(node->ledger));
    struct error error;
    booker->has_failed = !check_alone(node, &error) ||
                         (booker->has_failed && !try_writing(node->ledger->db, &error)) ||
                         !seal_days(node, at, &error) || !book_batch(booker, at, &error);
    if (!booker->has_failed)
        node_set_trouble(node, NULL);
    else if (!cancel_is_raised(node->stop))
        turn_away(booker, &error);
    return true;
}

/* Done here because a write by any other connection would empty the ledger's page cache. */
static void store_progress(struct booker *booker)
{
    if (clock_ms() < booker->progress_due)
        return;
    publisher_store_progress(booker->node->publisher, booker->node->ledger->db);
    booker->progress_due = clock_ms() + TICK_MS;
}

static void serve(struct booker *booker)
{
    struct node *node = booker->node;
    publisher_set_office(node->publisher, node->ledger->office, node->ledger->db);
    publisher_announce(node->publisher, node->ledger->db);
    leg_closers_wake(node->leg_closers, node->ledger->db);

    while (!cancel_is_raised(node->stop)) {
        if (!work(booker)) {
            node_log(node, _("This machine's clock has jumped: checking it against the relays."));
            return;
        }
        store_progress(booker);
        struct patience tick = {
            .deadline = min_int64(booker->progress_due, publisher_expire(node->publisher)),
            .cancel = node->stop,
        };
        if (!booker->carried)
            queue_wait(node->errands, tick);
    }
}

void *booker_run(void *argument)
{
    struct booker booker = {.node = argument};
    while (!cancel_is_raised(booker.node->stop) && await_relays(&booker))
        serve(&booker);
    if (booker.carried)
        errand_refuse(booker.carried, ERROR_BUSY);
    queue_close(booker.node->errands);
    publisher_close(booker.node->publisher, booker.node->ledger->db);
    return NULL;
}
