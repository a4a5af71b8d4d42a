#include "node/booking/booker.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "node/booking/queue.h"
#include "node/booking/rules.h"
#include "node/ledger/sealer.h"
#include "node/sync/catch_up.h"
#include "node/sync/publisher.h"
#include "node/trade/leg_closer.h"

enum {
    TICK_MS = 500,
    BATCH_ERRANDS_MAX = 1024,
    RETRY_FIRST_MS = 200,
    RETRY_MOST_MS = 5000,
    CLOCK_JUMP_S = 30,
    DOWNTIME_DAYS_MAX = 30
};

static rule *const rules[] = {
    [ERRAND_NOTE] = rule_note,   [ERRAND_ARRIVAL] = rule_arrival, [ERRAND_CLOSING] = rule_closing,
    [ERRAND_JOIN] = rule_join,   [ERRAND_ATTEST] = rule_attest,   [ERRAND_QUOTE] = rule_quote,
    [ERRAND_ADMIT] = rule_admit, [ERRAND_LIMIT] = rule_limit,     [ERRAND_LEAVE] = rule_leave,
    [ERRAND_RELAY] = rule_roles, [ERRAND_API] = rule_roles,
};

struct booker {
    struct node *node;
    struct errand *carried; /* that didn't fit the last block */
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

/* A block's time can never be taken back, so one from the future would stall the circle. */
static bool check_starting_clock(const struct node *node, struct error *error)
{
    int64_t elapsed = clock_now() - earliest_time(node->ledger);
    if (elapsed < -NOTE_EARLY_S)
        return failf(error, ERROR_CLOCK,
                     _("This machine's clock is behind the circle's last block. Set the clock."));
    if (elapsed / SECONDS_PER_DAY > DOWNTIME_DAYS_MAX && !node->setup.force)
        return failf(error, ERROR_CLOCK,
                     _("By this machine's clock the circle has stood still for over %d days. If "
                       "that is true, start again with --force."),
                     DOWNTIME_DAYS_MAX);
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
static bool await_tip(struct booker *booker)
{
    struct node *node = booker->node;
    for (size_t failures = 1;; failures++) {
        struct error error;
        if (catch_up_and_confirm(node, &error) && check_starting_clock(node, &error))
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

static bool check_clock(struct booker *booker, int64_t now, struct error *error)
{
    if (llabs(clock_offset(now) - booker->clock_offset) > CLOCK_JUMP_S)
        return failf(error, ERROR_CLOCK,
                     _("This machine's clock has jumped. Check it, and start the node again."));
    booker->clock_offset = clock_offset(now);
    return true;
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

static void work(struct booker *booker)
{
    struct node *node = booker->node;
    int64_t now = clock_now();
    int64_t at = max_int64(now, earliest_time(node->ledger));
    struct error error;
    if (check_alone(node, &error) && check_clock(booker, now, &error) &&
        seal_days(node, at, &error) && book_batch(booker, at, &error))
        node_set_trouble(node, NULL);
    else if (!cancel_is_raised(node->stop))
        turn_away(booker, &error);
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
    booker->clock_offset = clock_offset(clock_now());
    publisher_set_office(node->publisher, node->ledger->office, node->ledger->db);
    publisher_announce(node->publisher, node->ledger->db);
    node_set_trouble(node, NULL);
    leg_closers_wake(node->leg_closers, node->ledger->db);

    while (!cancel_is_raised(node->stop)) {
        work(booker);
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
    if (await_tip(&booker))
        serve(&booker);
    if (booker.carried)
        errand_refuse(booker.carried, ERROR_BUSY);
    queue_close(booker.node->errands);
    publisher_close(booker.node->publisher, booker.node->ledger->db);
    return NULL;
}
