/*
 * Every witness does the same: it keeps errands in its pool, votes on the open height, and commits
 * what comes back with a quorum. The leader also proposes, and an author finishes its block.
 */
#include "node/witness/council.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/witness.h"
#include "node/follow/catch_up.h"
#include "node/sync/publisher.h"
#include "node/trade/leg_closer.h"
#include "node/witness/follower.h"
#include "node/witness/journal.h"
#include "node/witness/sealing.h"
#include "node/witness/vetting.h"

enum {
    TICK_MS = 100,
    CHORES_EVERY_MS = 500,
    HEARD_AT_ONCE_MAX = 64,
    START_MS = 6000,
    STALLED_MS = 2000,
    HANDOVER_MS = 3000,
    RETRY_FIRST_MS = 500,
    RETRY_MOST_MS = 10000
};

struct council {
    const struct booker_setup *parts;
    struct desk *desk;
    struct ledger *ledger;
    const struct key *me;
    struct pool *pool;
    struct follower follower;
    struct height height;
    struct sealing sealing;

    int64_t started_ms;
    int64_t started_at;
    bool has_begun; /* enough relays have answered */
    bool is_restored;
    bool votes;

    int64_t open;      /* the height that `height` is of */
    int64_t rules_due; /* rules_next_due() */
    bool must_sift_all;
    int64_t chores_due;                 /* by clock_ms() */
    int64_t leaving_until;              /* or NEVER */
    int64_t handed_over;                /* the height of which the others have been told so */
    int64_t voted_heights[SIGNERS_MAX]; /* that aren't stored yet, or 0 */
};

static void council_clear(struct council *council)
{
    sealing_clear(&council->sealing);
    height_clear(&council->height);
    follower_clear(&council->follower);
}

static bool is_signer(const struct council *council)
{
    return office_has_signer(council->ledger->state.office, council->me);
}

static bool is_leader(const struct council *council)
{
    const struct sitting *sitting = council->height.sitting;
    return sitting &&
           key_equal(council->me,
                     sitting_leader(sitting, agreement_round(sitting_agreement(sitting))));
}

static void note_voters(struct council *council)
{
    if (!council->height.sitting)
        return;
    FOR_EACH_VOTE (vote, agreement_votes(sitting_agreement(council->height.sitting)))
        council->voted_heights[vote->signer] = council->open;
}

static void store_voters(struct council *council, const struct office *office)
{
    struct db *db = council->ledger->db;
    for (size_t i = 0; i < office->signer_count; i++) {
        int64_t height = council->voted_heights[i];
        if (height > 0 && height > journal_attendance(db, &office->signers[i]).voted_height)
            journal_note_vote(db, &office->signers[i], height, clock_now());
        council->voted_heights[i] = 0;
    }
}

static bool open_next_height(struct council *council, struct error *error)
{
    const struct state *state = &council->ledger->state;
    note_voters(council);
    if (council->height.sitting && sitting_setup(council->height.sitting)->office != state->office)
        store_voters(council, sitting_setup(council->height.sitting)->office);
    council->open = state->tip.height + 1;
    council->rules_due = rules_next_due(state);
    council->must_sift_all = true;
    council->votes = council->has_begun && !council->is_restored && is_signer(council);
    return height_open(&council->height, council->votes, error);
}

static bool take_block(struct council *council, const struct event *event,
                       const struct heard *heard, struct error *error)
{
    return follower_take_block(&council->follower, &council->height, event, heard, error) &&
           (council->ledger->state.tip.height < council->open || open_next_height(council, error));
}

/* In one transaction, since judging a block reads much. */
static bool hear_ballot(struct council *council, const struct event *event, struct error *error)
{
    struct ledger *ledger = council->ledger;
    SCOPED(ballot) ballot = {0};
    bool is_read = ballot_read(&ballot, event, ledger->state.office);
    if (ballot.proposed)
        db_begin(ledger->db, DB_DURABLE);
    bool is_taken = is_read && height_hear(&council->height, &ballot, event);
    if (ballot.proposed && !db_commit(ledger->db, error))
        return false;
    if (!is_taken)
        sealing_hear(&council->sealing, event);
    return true;
}

static bool hear_message(struct council *council, const struct event *event, struct error *error)
{
    const struct office *office = council->ledger->state.office;
    struct tags tags = event_tags(event);
    const char *step = tags_text(tags, "step");
    int64_t number = 0;
    if (!step || !tags_name_digest(tags, "c", &office->pin.id))
        return true;
    if (text_to_int(tag_unscoped(&office->pin.id, tags_text(tags, "h")), INT64_MAX, &number) &&
        number != council->open) {
        if (number > council->open)
            follower_hold(&council->follower, event, number);
        return true;
    }
    struct sitting *sitting = council->height.sitting;
    if (text_equal(step, "pass")) {
        if (witness_wrote(event, office))
            pool_take_passed(council->pool, council->desk, event);
    } else if (text_equal(step, "handover")) {
        if (sitting && number > 0 && key_equal(&event->author, sitting_leader(sitting, 0)) &&
            event_is_authentic(event))
            sitting_hurry(sitting);
    } else {
        return hear_ballot(council, event, error);
    }
    return true;
}

static bool hear_event(struct council *council, const struct event *event,
                       const struct heard *heard, struct error *error)
{
    if (event->kind == KIND_BLOCK)
        return take_block(council, event, heard, error);
    if (event->kind == KIND_WITNESS_MESSAGE)
        return hear_message(council, event, error);
    if (event->kind == KIND_ACT)
        recovery_take(&council->height.acts, &council->ledger->state, event);
    else if (event->kind == KIND_RECORD)
        follower_take_record(&council->follower, event);
    else
        sealing_hear(&council->sealing, event);
    return true;
}

/* It stops at a new height, whose errands are then answered before anything else is heard. */
static bool listen(struct council *council, int64_t deadline, struct error *error)
{
    struct patience patience = council->has_begun ? queue_patience(council->desk->errands, deadline)
                                                  : (struct patience){deadline, NULL};
    int64_t open = council->open;
    for (size_t count = 0; count < HEARD_AT_ONCE_MAX && council->open == open; count++) {
        SCOPED(heard) heard = {.event = follower_take_held(&council->follower)};
        bool was_held = heard.event != NULL;
        if (!was_held && !witness_channel_hear(council->follower.channel, patience, &heard))
            break;
        patience.deadline = 0;
        if (heard.height > 0)
            publisher_credit(council->parts->publisher, heard.relay, heard.height);

        /* A read that fails looks like an empty one, so what was judged by it must not last. */
        if ((heard.event && !hear_event(council, heard.event, was_held ? NULL : &heard, error)) ||
            !db_check(council->ledger->db, error))
            return false;
    }
    return true;
}

/* Nothing can book a recovery's acts one by one, so they go to the relays to wait. */
static void take_errands(struct council *council)
{
    bool may_serve = is_signer(council) && council->leaving_until == NEVER;
    for (struct errand *errand; (errand = queue_take(council->desk->errands));) {
        if (!may_serve) {
            errand_refuse(errand, ERROR_BUSY);
        } else if (errand->type == ERRAND_ACT &&
                   recovery_take(&council->height.acts, &council->ledger->state, errand->event)) {
            if (errand->report)
                witness_channel_publish(council->follower.channel, errand->event);
            errand->answer.waiting = true;
            errand_finish(errand);
        } else {
            pool_add(council->pool, errand);
        }
    }
}

/* A rule, or a day that no block has passed the end of. */
static bool is_block_due(struct council *council)
{
    int64_t now = height_time(&council->height);
    int64_t until = sealing_next_until(&council->sealing);
    return council->rules_due <= now || (until <= now && council->ledger->state.tip.at < until);
}

static bool see_to_errands(struct council *council, struct error *error)
{
    struct height *height = &council->height;
    struct pool *pool = council->pool;
    bool sifts_all = council->must_sift_all && pool->count > 0;
    bool has_new = pool_has_new(pool);
    bool is_due = is_block_due(council);
    council->must_sift_all = false;
    if (council->votes && council->leaving_until == NEVER && sitting_is_my_turn(height->sitting) &&
        (sifts_all || has_new || is_due || height->recovery ||
         agreement_round(sitting_agreement(height->sitting)) > 0))
        return height_lead(height, pool, is_due, error);

    /* A leader's new errands are judged once, for its next block. */
    bool will_lead = is_leader(council) && sitting_motion(height->sitting, NULL);
    if ((sifts_all || (has_new && !will_lead)) && !height_sift(height, pool, !sifts_all, error))
        return false;
    if (council->votes && (is_due || pool_has_bookable(pool)))
        sitting_wake(height->sitting);
    return true;
}

static void hand_over(struct council *council)
{
    if (council->handed_over == council->open || !is_leader(council) ||
        sitting_motion(council->height.sitting, NULL))
        return;
    const struct digest *circle = &council->desk->pin.id;
    SCOPED(draft) draft = {.kind = KIND_WITNESS_MESSAGE, .created_at = clock_now()};
    draft_tag(&draft, "step", "handover", NULL);
    draft_tag(&draft, "c", digest_hex(circle).text, NULL);
    draft_tag(&draft, "h", tag_scoped(circle, tag_number(council->open).text).text, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    witness_channel_say(council->follower.channel, &draft);
    sitting_hurry(council->height.sitting);
    council->handed_over = council->open;
}

static bool vote(struct council *council, struct error *error)
{
    struct height *height = &council->height;
    struct witness_channel *channel = council->follower.channel;
    if (council->leaving_until != NEVER)
        hand_over(council);
    height_vet(height, council->pool);
    if (!sitting_work(height->sitting, channel, error) || !height_recover(height, channel, error) ||
        !sealing_work(&council->sealing, channel, error))
        return false;
    OWNED(event) *finished = sitting_finish(height->sitting);
    return !finished || take_block(council, finished, NULL, error);
}

/* A block of its own that no relay has shown may have been given up for lost. */
static bool check_own_tip(const struct council *council, struct error *error)
{
    const struct state *state = &council->ledger->state;
    if (council->follower.shown >= state->tip.height ||
        !recovery_disowns_tip(&council->height.acts, state))
        return true;
    struct key author = books_author(council->ledger->db, state->tip.height);
    return !key_equal(&author, council->me) ||
           failf(error, ERROR_FORK,
                 _("The stewards have voted to do without this home's block %lld, which must "
                   "never be published. Move ledger.db away and run \"krog-node restore "
                   "LINK\"."),
                 (long long)state->tip.height);
}

/* What it has of its own needs no relay's word, except a block that it may never have sent. */
static bool begin(struct council *council, struct error *error)
{
    const struct state *state = &council->ledger->state;
    relay_set answered = witness_channel_answered(council->follower.channel, 0);
    if (relay_set_count(answered) < office_answers_needed(state->office)) {
        if (clock_ms() >= council->started_ms + START_MS) {
            error_setf(error, ERROR_TOO_FEW_ANSWERS,
                       _("Too few of the circle's relays answer. Check the connection."));
            desk_set_trouble(council->desk, error);
            queue_turn_away(council->desk->errands);
        }
        return true;
    }
    if (!check_own_tip(council, error))
        return false;
    council->has_begun = true;
    council->is_restored = catch_up_is_in_doubt(council->desk->setup->home);
    follower_start_spreading(&council->follower);
    leg_closers_wake(council->parts->leg_closers, council->ledger->db);
    return sealing_resume(&council->sealing, error) && open_next_height(council, error);
}

/*
 * A home that was restored doesn't know what its key has said at the open height. No block that is
 * late enough can come sooner than the clocks' tolerance, unless this clock is slow.
 */
static bool show_standing(struct council *council, struct error *error)
{
    struct desk *desk = council->desk;
    const struct chain_tip *tip = &council->ledger->state.tip;
    if (council->is_restored &&
        (desk->setup->force || !is_signer(council) ||
         (tip->at >= council->started_at + RESTORED_WAIT_S &&
          clock_ms() - council->started_ms >= (int64_t)CLOCK_TOLERANCE_S * MS_PER_SECOND &&
          publisher_await_block(council->parts->publisher, tip->height, patience_for(0, NULL))))) {
        catch_up_end_doubt(desk->setup->home);
        council->is_restored = false;
        if (!open_next_height(council, error))
            return false;
    }
    struct error waiting;
    error_setf(&waiting, ERROR_BUSY,
               _("This home was restored, so it votes only after a block that is %d seconds newer "
                 "than its start. If the circle is stuck without it, use --force."),
               RESTORED_WAIT_S);
    if (is_signer(council))
        desk_set_trouble(desk, council->is_restored ? &waiting : NULL);
    else
        desk_set_following(desk);
    return true;
}

static bool do_chores(struct council *council, struct error *error)
{
    if (clock_ms() < council->chores_due)
        return true;
    council->chores_due = clock_ms() + CHORES_EVERY_MS;
    council->must_sift_all = true;
    pool_expire(council->pool);
    note_voters(council);
    db_begin(council->ledger->db, DB_REPEATABLE);
    store_voters(council, council->ledger->state.office);
    if (!db_commit(council->ledger->db, error))
        return false;
    publisher_store_progress(council->parts->publisher, council->ledger->db);
    return check_own_tip(council, error) && show_standing(council, error);
}

static bool is_stalled(const struct council *council)
{
    int64_t since = sealing_busy_since(&council->sealing);
    const struct sitting *sitting = council->height.sitting;
    if (sitting && agreement_votes(sitting_agreement(sitting))->count > 1)
        since = min_int64(since, sitting_busy_since(sitting));
    return since <= clock_ms() - STALLED_MS;
}

static bool work(struct council *council, struct error *error)
{
    follower_work(&council->follower, !council->has_begun || is_stalled(council));
    if (!council->has_begun)
        return begin(council, error);
    take_errands(council);
    if (!do_chores(council, error) || !see_to_errands(council, error))
        return false;
    pool_pass_on(council->pool, council->follower.channel, &council->desk->pin.id,
                 is_leader(council));
    return (!council->votes || vote(council, error)) && db_check(council->ledger->db, error);
}

static int64_t next_deadline(const struct council *council)
{
    const struct height *height = &council->height;
    int64_t deadline = min_int64(clock_ms() + TICK_MS, publisher_expire(council->parts->publisher));
    if (!council->has_begun)
        return deadline;
    if (council->must_sift_all)
        return 0;
    if (council->votes)
        deadline = min_int64(min_int64(deadline, sealing_deadline(&council->sealing)),
                             sitting_deadline(height->sitting));
    return deadline;
}

/* A leader stays until another leads, so that nobody waits for its timer. */
static bool may_leave(struct council *council)
{
    const struct desk *desk = council->desk;
    if (!cancel_is_raised(desk->stop))
        return keyset_signs_alone(council->parts->keyset, council->ledger->state.office);
    if (!council->votes || !desk->setup->hands_over)
        return true;
    if (council->leaving_until == NEVER)
        council->leaving_until = clock_ms() + HANDOVER_MS;
    const struct sitting *sitting = council->height.sitting;
    const struct motion *motion = sitting_decision(sitting);
    if (!motion)
        motion = sitting_motion(sitting, NULL);
    bool is_needed = key_equal(council->me, sitting_leader(sitting, 0)) ||
                     (motion && key_equal(council->me, &motion->event->author));
    return !is_needed || clock_ms() >= council->leaving_until;
}

/* After a failure all that was in memory is dropped, and the journal says what holds. */
static bool attend(const struct booker_setup *parts, struct pool *pool, struct error *error)
{
    SCOPED(council) council = {
        .parts = parts,
        .desk = parts->desk,
        .ledger = parts->desk->ledger,
        .me = signer_key(keyset_proposer(parts->keyset)),
        .pool = pool,
        .follower.parts = parts,
        .height.parts = parts,
        .sealing.parts = parts,
        .started_ms = clock_ms(),
        .started_at = clock_now(),
        .leaving_until = NEVER,
    };
    follower_listen(&council.follower);
    if (!open_next_height(&council, error))
        return false;
    while (!may_leave(&council)) {
        if (!work(&council, error) || !listen(&council, next_deadline(&council), error))
            return false;
    }
    if (council.has_begun && pool->count > 0 && !height_sift(&council.height, pool, false, error))
        return false;
    if (council.leaving_until != NEVER)
        publisher_linger(parts->publisher, patience_for(CHORES_EVERY_MS, NULL));
    return true;
}

/* A fork is never tried again: only its operator can say which ledger this home should keep. */
static void sit_out(struct desk *desk, const struct error *trouble, size_t failures)
{
    int64_t ms = backoff_ms(failures, RETRY_FIRST_MS, RETRY_MOST_MS);
    struct patience pause = desk_patience(desk, trouble->code == ERROR_FORK ? NEVER : ms);
    desk_set_trouble(desk, trouble);
    do
        queue_turn_away(desk->errands);
    while (queue_wait(desk->errands, pause) && !patience_is_over(pause));
}

void *council_run(void *argument)
{
    const struct booker_setup *parts = argument;
    struct desk *desk = parts->desk;
    AUTO_FREE struct pool *pool = xcalloc(1, sizeof *pool);
    for (size_t failures = 0; !cancel_is_raised(desk->stop);) {
        desk->is_alone = keyset_signs_alone(parts->keyset, desk->ledger->state.office);
        if (desk->is_alone) {
            publisher_hold_back(parts->publisher, NEWEST, 0);
            booker_serve(parts);
            continue;
        }
        struct error error;
        bool is_well = attend(parts, pool, &error);
        pool_clear(pool);
        if (!is_well) {
            publisher_hold_back(parts->publisher, 0, 0);
            publisher_announce(parts->publisher, desk->ledger->db);
            sit_out(desk, &error, ++failures);
        }
    }
    queue_close(desk->errands);
    publisher_close(parts->publisher, desk->ledger->db);
    return NULL;
}
