#include "node/witness/sitting.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/witness.h"
#include "node/witness/journal.h"

enum {
    GOSSIP_MS = 1000,

    /* A vote that nobody has joined for so long is only repeated now and then. */
    LONELY_AFTER_MS = 30000,
    LONELY_GOSSIP_MS = 15000
};

struct timer {
    int64_t due; /* by clock_ms(), or NEVER */
    int64_t round;
};

struct sitting {
    struct sitting_setup setup;
    struct office *office;
    struct seating seating;
    struct agreement *agreement;
    struct motion **motions; /* one for each digest that a proposal names */
    size_t motion_count;

    /* The chores that are left */
    struct votes unwritten;
    struct votes unsent;
    struct timer timers[STEP_SIGN];
    int64_t my_round; /* in which I may propose, or NO_ROUND */
    bool has_unchecked;
    struct witness_vote unchecked;
    bool may_finish;

    bool is_hurried;
    bool is_quiet;
    bool withholds_sign;
    bool is_asked; /* for gossip, while it is quiet */
    int64_t busy_since;
    int64_t gossip_due;
};

void motion_free(struct motion *motion)
{
    event_free(motion->event);
    block_release(&motion->block);
    effect_clear(&motion->effect);
    free(motion);
}

static struct motion *find_motion(const struct sitting *sitting, const struct digest *digest)
{
    for (size_t i = 0; i < sitting->motion_count; i++)
        if (digest_equal(&sitting->motions[i]->event->id, digest))
            return sitting->motions[i];
    return NULL;
}

struct motion *sitting_motion(const struct sitting *sitting, const struct digest *digest)
{
    for (size_t i = 0; i < sitting->motion_count; i++) {
        struct motion *motion = sitting->motions[i];
        if (motion->is_valid && (!digest || digest_equal(&motion->event->id, digest)))
            return motion;
    }
    return NULL;
}

static struct motion *add_judged(struct sitting *sitting, struct event *event)
{
    struct motion *motion = xcalloc(1, sizeof *motion);
    motion->event = event;
    motion->is_valid = sitting->setup.judge(sitting->setup.context, &sitting->setup.slot, motion);
    ARRAY_PUSH(sitting->motions, sitting->motion_count, motion);
    return motion;
}

static void accuse(const struct sitting *sitting, const struct chore *chore)
{
    const struct slot *slot = &sitting->setup.slot;
    size_t signer = chore->vote.signer;
    const struct key *key = &sitting->office->signers[signer];
    if (journal_accuse(sitting->setup.db, slot, key, &chore->vote, &chore->rival))
        setup_log(sitting->setup.node,
                  _("Witness %s (%s) has voted in two ways on %s. See \"krog-node status\"."),
                  key_fingerprint(key).text, sitting->office->signer_operators[signer],
                  slot_text(slot).text);
}

static void take_chores(struct sitting *sitting)
{
    int64_t now = clock_ms();
    for (struct chore chore; agreement_next(sitting->agreement, &chore);) {
        const struct witness_vote *vote = &chore.vote;
        switch (chore.type) {
        case CHORE_WRITE:
            ARRAY_PUSH(sitting->unwritten.items, sitting->unwritten.count, *vote);
            break;
        case CHORE_SEND:
            ARRAY_PUSH(sitting->unsent.items, sitting->unsent.count, *vote);
            break;
        case CHORE_TIMER:
            if (sitting->is_hurried && vote->round == 0)
                chore.ms = 0;
            sitting->timers[vote->step] = (struct timer){now + chore.ms, vote->round};
            break;
        case CHORE_BUILD:
            sitting->my_round = vote->round;
            break;
        case CHORE_CHECK:
            sitting->has_unchecked = true;
            sitting->unchecked = *vote;
            break;
        case CHORE_FINISH:
            sitting->may_finish = true;
            break;
        case CHORE_EVIDENCE:
            accuse(sitting, &chore);
            break;
        }
    }
    if (sitting->busy_since == NEVER && agreement_votes(sitting->agreement)->count > 0) {
        sitting->busy_since = now;
        sitting->gossip_due = now + GOSSIP_MS;
    }
}

static struct signature sign_vote(void *context, const struct witness_vote *vote)
{
    const struct sitting *sitting = context;
    struct digest message = vote_message(&sitting->office->pin.id, &sitting->setup.slot, vote);
    return signer_sign(sitting->setup.signer, &message);
}

/* To go on without all that it has said could make this witness contradict itself. */
static bool recall_motions(struct sitting *sitting, const struct votes *written,
                           struct error *error)
{
    struct db *db = sitting->setup.db;
    FOR_EACH_VOTE (vote, written) {
        if (vote->step != STEP_PROPOSE || find_motion(sitting, &vote->digest))
            continue;
        struct event *event = journal_proposed(db, &sitting->setup.slot, &vote->digest);
        if (!event)
            return db_check(db, error) && fail(error, ERROR_STORAGE);
        add_judged(sitting, event);
    }
    return db_check(db, error);
}

struct sitting *sitting_new(const struct sitting_setup *setup, struct error *error)
{
    OWNED(sitting) *sitting = xmalloc(sizeof *sitting);
    const struct office *office = setup->office;
    *sitting = (struct sitting){
        .setup = *setup,
        .office = office_share(office),
        .seating = {office->signer_count, office_signer_index(office, signer_key(setup->signer)),
                    setup->first_leader, setup->barred},
        .timers = {{NEVER}, {NEVER}, {NEVER}},
        .busy_since = NEVER,
        .gossip_due = NEVER,
    };
    SCOPED(votes) written = journal_votes(setup->db, &setup->slot);
    if (!recall_motions(sitting, &written, error))
        return NULL;
    sitting->my_round = seating_leader(&sitting->seating, 0) == sitting->seating.me ? 0 : NO_ROUND;
    sitting->agreement =
        agreement_new(&sitting->seating, written.items, written.count, sign_vote, sitting);
    take_chores(sitting);
    return TAKE(sitting);
}

void sitting_free(struct sitting *sitting)
{
    for (size_t i = 0; i < sitting->motion_count; i++)
        motion_free(sitting->motions[i]);
    free(sitting->motions);
    votes_clear(&sitting->unwritten);
    votes_clear(&sitting->unsent);
    agreement_release(&sitting->agreement);
    office_free(sitting->office);
    free(sitting);
}

const struct sitting_setup *sitting_setup(const struct sitting *sitting)
{
    return &sitting->setup;
}

const struct agreement *sitting_agreement(const struct sitting *sitting)
{
    return sitting->agreement;
}

const struct key *sitting_leader(const struct sitting *sitting, int64_t round)
{
    return &sitting->office->signers[seating_leader(&sitting->seating, round)];
}

const struct motion *sitting_decision(const struct sitting *sitting)
{
    const struct digest *decision = agreement_decision(sitting->agreement);
    return decision ? sitting_motion(sitting, decision) : NULL;
}

static void hear_vote(struct sitting *sitting, struct witness_vote vote,
                      const struct event *proposed)
{
    if (vote.step == STEP_PROPOSE)
        vote.signer = seating_leader(&sitting->seating, vote.round);
    if (!agreement_wants(sitting->agreement, &vote) ||
        !vote_is_authentic(sitting->office, &sitting->setup.slot, &vote))
        return;
    if (vote.step == STEP_PROPOSE) {
        const struct motion *motion = find_motion(sitting, &vote.digest);
        vote.is_valid = (motion ? motion : add_judged(sitting, event_copy(proposed)))->is_valid;
    }
    agreement_hear(sitting->agreement, &vote);
    take_chores(sitting);
}

bool sitting_hear(struct sitting *sitting, const struct ballot *ballot, const struct key *sender)
{
    /* A `qs` names no slot. One from another would look like a second signature in this one. */
    const struct witness_vote *first = ballot->votes.items;
    if (!first || (first->step == STEP_SIGN ? !sitting_motion(sitting, &first->digest)
                                            : !slot_equal(&ballot->slot, &sitting->setup.slot)))
        return false;
    FOR_EACH_VOTE (vote, &ballot->votes)
        hear_vote(sitting, *vote, ballot->proposed);

    const struct motion *decided = sitting_decision(sitting);
    size_t place = office_signer_index(sitting->office, sender);
    sitting->is_asked |=
        !votes_of(agreement_votes(sitting->agreement), place, STEP_SIGN, 0) ||
        (decided && !sitting->withholds_sign && key_equal(sender, &decided->event->author));
    return true;
}

void sitting_wake(struct sitting *sitting)
{
    agreement_wake(sitting->agreement);
    take_chores(sitting);
}

void sitting_hurry(struct sitting *sitting)
{
    if (sitting->is_hurried || sitting_motion(sitting, NULL))
        return;
    sitting->is_hurried = true;
    sitting_wake(sitting);
    for (struct timer *timer = sitting->timers; timer < sitting->timers + STEP_SIGN; timer++)
        if (timer->round == 0 && timer->due != NEVER)
            timer->due = 0;
}

/* Whether I have yet to prevote in that round, which is the present one. */
static bool is_opening(const struct sitting *sitting, int64_t round)
{
    const struct agreement *agreement = sitting->agreement;
    return round == agreement_round(agreement) && !agreement_decision(agreement) &&
           !votes_of(agreement_votes(agreement), sitting->seating.me, STEP_PREVOTE, round);
}

bool sitting_is_my_turn(const struct sitting *sitting)
{
    return is_opening(sitting, sitting->my_round) &&
           !votes_of(agreement_votes(sitting->agreement), sitting->seating.me, STEP_PROPOSE,
                     sitting->my_round);
}

void sitting_propose(struct sitting *sitting, struct motion *motion)
{
    struct digest digest = motion->event->id;
    motion->is_valid = motion->is_mine = true;
    if (find_motion(sitting, &digest))
        motion_free(motion);
    else
        ARRAY_PUSH(sitting->motions, sitting->motion_count, motion);
    agreement_propose(sitting->agreement, sitting->my_round, &digest);
    sitting->my_round = NO_ROUND;
    sitting_wake(sitting);
}

const struct motion *sitting_to_check(const struct sitting *sitting)
{
    return sitting->has_unchecked && is_opening(sitting, sitting->unchecked.round)
               ? sitting_motion(sitting, &sitting->unchecked.digest)
               : NULL;
}

void sitting_checked(struct sitting *sitting, bool has_passed)
{
    sitting->has_unchecked = false;
    agreement_checked(sitting->agreement, &sitting->unchecked, has_passed);
    take_chores(sitting);
}

void sitting_quieten(struct sitting *sitting, bool is_standing)
{
    sitting->is_asked &= sitting->is_quiet;
    sitting->is_quiet = true;
    sitting->withholds_sign = !is_standing;
}

void sitting_prompt(struct sitting *sitting)
{
    sitting->is_asked = true;
}

static void send_votes(const struct sitting *sitting, struct witness_channel *channel,
                       const struct votes *votes)
{
    const struct slot *slot = &sitting->setup.slot;
    int64_t now = clock_now();
    SCOPED(votes) plain = {0};
    FOR_EACH_VOTE (vote, votes) {
        if (vote->step == STEP_PROPOSE) {
            const struct event *proposed = find_motion(sitting, &vote->digest)->event;
            SCOPED(draft) draft = ballot_of_proposal(slot, vote, proposed, now);
            witness_channel_say(channel, &draft);
        } else if (vote->step != STEP_SIGN) {
            ARRAY_PUSH(plain.items, plain.count, *vote);
        }
    }
    for (size_t sent = 0; sent < plain.count; sent += BALLOT_VOTES_MAX) {
        SCOPED(draft) draft = ballot_of_votes(sitting->office, slot, plain.items + sent,
                                              min_size(plain.count - sent, BALLOT_VOTES_MAX), now);
        witness_channel_say(channel, &draft);
    }
    FOR_EACH_VOTE (vote, votes) {
        if (vote->step == STEP_SIGN && !sitting->withholds_sign) {
            SCOPED(draft) draft = ballot_of_sign(sitting->office, vote, now);
            witness_channel_say(channel, &draft);
        }
    }
}

/* A judgement that a failed read has spoilt fails this too, before it is acted on. */
static bool write_votes(struct sitting *sitting, struct error *error)
{
    struct db *db = sitting->setup.db;
    if (sitting->unwritten.count == 0)
        return db_check(db, error);
    db_begin(db, DB_DURABLE);
    journal_forget_before(db, &sitting->setup.slot);
    FOR_EACH_VOTE (vote, &sitting->unwritten)
        journal_write(db, &sitting->setup.slot, vote,
                      vote->step == STEP_PROPOSE ? find_motion(sitting, &vote->digest)->event
                                                 : NULL);
    sitting->unwritten.count = 0;
    return db_commit(db, error);
}

/*
 * A liar's proposals for ever higher rounds push each other out of the votes, and so out of here.
 */
static void drop_stray_motions(struct sitting *sitting)
{
    size_t kept = 0;
    for (size_t i = 0; i < sitting->motion_count; i++) {
        struct motion *motion = sitting->motions[i];
        bool is_named = false;
        FOR_EACH_VOTE (vote, agreement_votes(sitting->agreement))
            is_named |=
                vote->step == STEP_PROPOSE && digest_equal(&vote->digest, &motion->event->id);
        if (is_named)
            sitting->motions[kept++] = motion;
        else
            motion_free(motion);
    }
    sitting->motion_count = kept;
}

static bool may_gossip(const struct sitting *sitting)
{
    return !sitting->is_quiet || sitting->is_asked;
}

bool sitting_work(struct sitting *sitting, struct witness_channel *channel, struct error *error)
{
    int64_t now = clock_ms();
    for (enum step step = STEP_PROPOSE; step < STEP_SIGN; step++) {
        struct timer *timer = &sitting->timers[step];
        if (timer->due > now)
            continue;
        timer->due = NEVER;
        agreement_time_out(sitting->agreement, step, timer->round);
        take_chores(sitting);
    }
    if (!db_check(sitting->setup.db, error) || !write_votes(sitting, error))
        return false;
    send_votes(sitting, channel, &sitting->unsent);
    sitting->unsent.count = 0;
    drop_stray_motions(sitting);

    if (now >= sitting->gossip_due && may_gossip(sitting)) {
        SCOPED(votes) gossip = agreement_gossip(sitting->agreement);
        send_votes(sitting, channel, &gossip);
        bool is_lonely = gossip.count == 1 && now > sitting->busy_since + LONELY_AFTER_MS;
        sitting->gossip_due = now + (is_lonely ? LONELY_GOSSIP_MS : GOSSIP_MS);
        sitting->is_asked = false;
    }
    return true;
}

struct event *sitting_finish(struct sitting *sitting)
{
    const struct motion *motion = sitting->may_finish ? sitting_decision(sitting) : NULL;
    const struct signer *signer = sitting->setup.signer;
    sitting->may_finish = false;
    if (!motion || !key_equal(&motion->event->author, signer_key(signer)))
        return NULL;
    const struct event *proposed = motion->event;
    SCOPED(draft) draft = {.kind = (enum kind)proposed->kind, .created_at = proposed->created_at};
    for (size_t i = 0; i < proposed->tag_count; i++)
        draft_copy_tag(&draft, &proposed->tags[i]);
    buf_add_text(&draft.content, proposed->content);
    FOR_EACH_VOTE (vote, agreement_votes(sitting->agreement)) {
        if (vote->step == STEP_SIGN && digest_equal(&vote->digest, &proposed->id))
            witness_add(&draft, &sitting->office->signers[vote->signer], &vote->signature);
    }
    struct event *event = draft_event(&draft, &proposed->author);
    signer_sign_event(signer, event);
    return event;
}

int64_t sitting_deadline(const struct sitting *sitting)
{
    if (sitting->unwritten.count > 0 || sitting->unsent.count > 0)
        return 0;
    int64_t deadline = may_gossip(sitting) ? sitting->gossip_due : NEVER;
    for (enum step step = STEP_PROPOSE; step < STEP_SIGN; step++)
        deadline = min_int64(deadline, sitting->timers[step].due);
    return deadline;
}

int64_t sitting_busy_since(const struct sitting *sitting)
{
    return sitting->busy_since;
}
