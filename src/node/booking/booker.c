#include "node/booking/booker.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "node/follow/catch_up.h"
#include "node/follow/clock_watch.h"
#include "node/ledger/sealer.h"
#include "node/sync/publisher.h"
#include "node/trade/leg_closer.h"

enum {
    TICK_MS = 500,
    DOCKET_ERRANDS_MAX = 1024,
    RETRY_FIRST_MS = 200,
    RETRY_MOST_MS = 5000,

    /* What is due stays this close to finality, so that no payment queues behind a whole fee. */
    DUE_LEAD_MAX = 4,
    DUE_POLL_MS = 2
};

struct booker {
    struct booker_setup parts;
    struct desk *desk;
    struct ledger *ledger;
    struct clock_watch clock;
    struct errand *carried; /* that didn't fit the last block */
    bool has_failed;        /* to commit, and has written nothing since */
    bool has_more_due;
    int64_t progress_due; /* by clock_ms() */
};

static struct errand *next_errand(struct booker *booker)
{
    return booker->carried ? TAKE(booker->carried) : queue_take(booker->desk->errands);
}

/* All that wait go into one block, so a lone payment is quick and a rush is cheap. */
static bool propose(struct booker *booker, struct docket *docket, const struct key *author,
                    struct error *error)
{
    docket_open(docket);
    for (size_t count = 0; count < DOCKET_ERRANDS_MAX; count++) {
        booker->carried = next_errand(booker);
        if (!booker->carried || !docket_take(docket, booker->carried))
            break;
        booker->carried = NULL;
    }
    return docket_close(docket, author, error);
}

/* Payments within the circle, and an import's invitations, are too many for a line each. */
static void log_entry(const struct node_setup *setup, int64_t height, const struct entry *entry)
{
    if (entry->type == ENTRY_PAY || entry->type == ENTRY_INVITATION || entry->type == ENTRY_FEE)
        return;
    struct hex_text name = key_hex(entry->type == ENTRY_WITHDRAW ? &entry->invite : &entry->key);
    const char *detail = entry->reason ? error_name(entry->reason) : "";
    if (entry->note) {
        name = digest_hex(&entry->note->id);
    } else if (entry->type == ENTRY_ACT) {
        name = digest_hex(&entry->act->id);
        detail = act_type_name(entry->act->type);
    } else if (entry->type == ENTRY_DECISION) {
        name = digest_hex(&entry->proposal);
        detail = entry->why ? refusal_name(entry->why) : "";
    } else if (entry->type == ENTRY_PARTNER) {
        name = digest_hex(&entry->partner->pin.id);
    } else if (key_equal(&entry->key, &(struct key){0}) && !entry->has_invite) {
        name = (struct hex_text){0};
    }
    setup_log(setup, _("Block %lld: %s %s%s%s"), (long long)height, entry_type_name(entry->type),
              name.text, *detail ? " " : "", detail);
}

bool booker_commit(const struct booker_setup *parts, const struct commit *commit,
                   size_t entry_count, struct error *error)
{
    struct ledger *ledger = parts->desk->ledger;
    if (!commit_block(ledger, parts->keyset, commit, error))
        return false;
    int64_t height = ledger->state.tip.height;
    recent_blocks_add(parts->recent, height, event_copy(commit->event));
    setup_log(parts->desk->setup,
              ngettext("Booked block %lld with %zu entry.", "Booked block %lld with %zu entries.",
                       entry_count),
              (long long)height, entry_count);
    bool opens_legs = false;
    for (size_t i = 0; commit->block && i < entry_count; i++) {
        log_entry(parts->desk->setup, height, &commit->block->entries[i]);
        opens_legs |= commit->block->entries[i].type == ENTRY_XOUT;
    }
    if (opens_legs)
        leg_closers_wake(parts->leg_closers, ledger->db);
    return true;
}

/* If this fails, the signed block has never left the node. */
static bool certify_and_commit(struct booker *booker, struct docket *docket, struct error *error)
{
    const struct booker_setup *parts = &booker->parts;
    struct proposal *proposal = &docket->proposal;
    OWNED(event) *event = keyset_witness(parts->keyset, docket->office, &proposal->author,
                                         &proposal->draft, &proposal->to_sign, error);
    if (!event)
        return false;
    OWNED(block) *block = docket->is_plain ? NULL : block_reopen(&booker->desk->pin, event, 0);
    if (!docket->is_plain && !block)
        return fail(error, ERROR_BROKEN);
    struct commit commit = {event, &docket->effect, block, DB_DURABLE};
    if (!booker_commit(parts, &commit, block ? block->entry_count : docket->plain_count, error))
        return false;
    if (docket->effect.office)
        publisher_set_office(parts->publisher, docket->effect.office, docket->db);
    return true;
}

void booker_answer(const struct booker_setup *parts, struct docket *docket)
{
    const struct chain_tip *tip = &parts->desk->ledger->state.tip;
    for (size_t i = 0; docket->is_shared && i < docket->answered_count; i++)
        if (docket->answered[i]->answer.height > 0 && !docket->answered[i]->answer.error.code)
            findings_republish(&docket->answered[i]->findings, docket->db);
    publisher_announce(parts->publisher, docket->db);
    for (size_t i = 0; i < docket->answered_count; i++) {
        struct errand *errand = docket->answered[i];
        struct answer *answer = &errand->answer;
        if (answer->height > 0)
            answer->digest = answer->height == tip->height
                                 ? tip->digest
                                 : books_tip(docket->db, answer->height).digest;
        if (errand->report)
            publisher_await(parts->publisher, errand);
        else
            errand_finish(errand);
    }
    docket->answered_count = 0;
}

static bool book(struct booker *booker, int64_t at, struct error *error)
{
    const struct state *state = &booker->ledger->state;
    bool is_due = rules_next_due(state) <= at;
    booker->has_more_due = is_due;
    booker->carried = next_errand(booker);
    if (!booker->carried &&
        !(is_due && publisher_await_block(booker->parts.publisher, state->tip.height - DUE_LEAD_MAX,
                                          patience_for(0, NULL))))
        return true;

    SCOPED(docket) docket = {.desk = booker->desk,
                             .keyset = booker->parts.keyset,
                             .leg_checkers = booker->parts.leg_checkers,
                             .at = at};
    if (!propose(booker, &docket, signer_key(keyset_proposer(docket.keyset)), error) ||
        (docket.needs_block && !certify_and_commit(booker, &docket, error)))
        return false;
    booker_answer(&booker->parts, &docket);
    booker->has_more_due |= docket.needs_block && !docket.is_plain;
    return true;
}

static bool seal_days(struct booker *booker, int64_t at, struct error *error)
{
    struct ledger *ledger = booker->ledger;
    struct day sealed;
    while (!cancel_is_raised(booker->desk->stop) && sealer_is_due(ledger, at)) {
        if (!sealer_seal_day(ledger, booker->parts.keyset, &sealed, error))
            return false;
        setup_log(booker->desk->setup, _("Sealed %s at block %lld."), day_text(sealed).text,
                  (long long)ledger->state.tip.height);
        publisher_announce(booker->parts.publisher, ledger->db);
    }
    return !cancel_is_raised(booker->desk->stop) || fail(error, ERROR_CANCELLED);
}

static bool check_alone(const struct desk *desk, struct error *error)
{
    int64_t height = desk->signed_elsewhere;
    return height == 0 || failf(error, ERROR_FORK,
                                _("Another copy of this node has signed block %lld. Stop one of "
                                  "them for good, and start the other again."),
                                (long long)height);
}

/* An idle node writes nothing, and would otherwise look well again on a disk that is still full. */
static bool try_writing(struct db *db, struct error *error)
{
    db_begin(db, DB_DURABLE);
    db_run(db, "INSERT INTO refusals VALUES ('', '', 0)");
    db_run(db, "DELETE FROM refusals WHERE note = ''");
    return db_commit(db, error);
}

static void turn_away(struct booker *booker, const struct error *trouble)
{
    desk_set_trouble(booker->desk, trouble);
    if (booker->carried)
        errand_refuse(TAKE(booker->carried), ERROR_BUSY);
    queue_turn_away(booker->desk->errands);
}

static bool is_alone(const struct booker *booker)
{
    return keyset_signs_alone(booker->parts.keyset, booker->ledger->state.office);
}

/* Until the node stops, its clock jumps, or other witnesses come into office. */
static void serve(struct booker *booker)
{
    struct desk *desk = booker->desk;
    struct publisher *publisher = booker->parts.publisher;
    struct db *db = booker->ledger->db;
    publisher_set_office(publisher, booker->ledger->state.office, db);
    publisher_announce(publisher, db);
    leg_closers_wake(booker->parts.leg_closers, db);

    while (!cancel_is_raised(desk->stop) && is_alone(booker)) {
        int64_t at;
        if (!clock_watch_read(&booker->clock, booker->ledger, &at)) {
            setup_log(desk->setup,
                      _("This machine's clock has jumped: checking it against the relays."));
            return;
        }
        struct error error;
        booker->has_failed = !check_alone(desk, &error) ||
                             (booker->has_failed && !try_writing(db, &error)) ||
                             !seal_days(booker, at, &error) || !book(booker, at, &error);
        if (!booker->has_failed)
            desk_set_trouble(desk, NULL);
        else if (!cancel_is_raised(desk->stop))
            turn_away(booker, &error);

        /* Done here because a write by any other connection would empty the ledger's page cache. */
        if (clock_ms() >= booker->progress_due) {
            publisher_store_progress(publisher, db);
            booker->progress_due = clock_ms() + TICK_MS;
        }
        struct patience tick = {min_int64(booker->progress_due, publisher_expire(publisher)),
                                desk->stop};
        if (booker->has_more_due && !booker->has_failed)
            tick = patience_within(tick, DUE_POLL_MS);
        if (!booker->carried && is_alone(booker))
            queue_wait(desk->errands, tick);
    }
}

/* Errands wait for the first try, and are turned away from then on. */
static bool await_relays(struct booker *booker)
{
    struct desk *desk = booker->desk;
    const struct keyset *keyset = booker->parts.keyset;
    for (size_t failures = 1; !cancel_is_raised(desk->stop) && is_alone(booker); failures++) {
        struct error error;
        relay_set reached;
        if (catch_up_and_confirm(desk, keyset, &reached, &error) && is_alone(booker) &&
            clock_watch_confirm(&booker->clock, desk, keyset_proposer(keyset), reached, &error))
            return true;
        if (cancel_is_raised(desk->stop) || !is_alone(booker))
            break;
        struct patience pause =
            desk_patience(desk, backoff_ms(failures, RETRY_FIRST_MS, RETRY_MOST_MS));
        do
            turn_away(booker, &error);
        while (queue_wait(desk->errands, pause) && !patience_is_over(pause));
    }
    return false;
}

void booker_serve(const struct booker_setup *parts)
{
    struct booker booker = {.parts = *parts, .desk = parts->desk, .ledger = parts->desk->ledger};
    while (await_relays(&booker))
        serve(&booker);
    if (booker.carried)
        queue_put(booker.desk->errands, booker.carried);
}
