/*
 * Tendermint. "Line N" is that of Algorithm 1 in Buchman, Kwon and Milosevic, "The latest gossip
 * on BFT consensus". Each upon_…() is one of its rules, and says whether it has fired.
 */
#include "consensus/agreement.h"

#include "base/memory.h"

enum {
    PROPOSE_TIMEOUT_MS = 3000,
    VOTE_TIMEOUT_MS = 1000,
    TIMEOUT_GROWTH_MS = 1000, /* for each round */
};

struct value {
    int64_t round; /* NO_ROUND if there is none */
    struct digest digest;
};

/* What happens at most once in a round. */
struct round_marks {
    bool has_begun;
    bool has_checked;
    bool has_prevote_timer;
    bool has_precommit_timer;
};

struct agreement {
    struct seating seating;
    size_t quorum;
    vote_signer_fn *sign;
    void *context;
    struct votes votes;

    int64_t round;
    enum step step; /* STEP_SIGN once it is decided */
    struct value locked;
    struct value valid;
    struct digest decision;

    struct round_marks marks;
    bool is_awake;
    bool has_finished;

    struct chore *chores;
    size_t chore_count;
    size_t chores_taken;
};

size_t seating_leader(const struct seating *seating, int64_t round)
{
    size_t leaders = seating->signer_count - (size_t)__builtin_popcount(seating->barred);
    size_t turns = (size_t)round % leaders;
    for (size_t i = seating->first_leader;; i = (i + 1) % seating->signer_count) {
        if (!(seating->barred >> i & 1) && turns-- == 0)
            return i;
    }
}

static void emit(struct agreement *self, struct chore chore)
{
    ARRAY_PUSH(self->chores, self->chore_count, chore);
}

static void schedule(struct agreement *self, enum step step)
{
    int64_t first = step == STEP_PROPOSE ? PROPOSE_TIMEOUT_MS : VOTE_TIMEOUT_MS;
    emit(self, (struct chore){CHORE_TIMER, .vote = {step, self->round},
                              .ms = first + self->round * TIMEOUT_GROWTH_MS});
}

/*
 * What led to a vote is written with it. A lock whose prevotes were lost in a crash could be shown
 * to nobody, and would hold the height up for good.
 */
static void write_all(struct agreement *self)
{
    FOR_EACH_VOTE (vote, &self->votes) {
        if (!vote->is_written && vote->round <= self->round) {
            vote->is_written = true;
            emit(self, (struct chore){CHORE_WRITE, .vote = *vote});
        }
    }
}

static void broadcast(struct agreement *self, enum step step, struct digest digest,
                      int64_t valid_round)
{
    self->step = step;
    if (self->seating.me == self->seating.signer_count)
        return;
    struct witness_vote vote = {
        .step = step,
        .round = step == STEP_SIGN ? 0 : self->round,
        .digest = digest,
        .signer = self->seating.me,
        .valid_round = valid_round,
        .is_valid = step == STEP_PROPOSE,
    };
    vote.signature = self->sign(self->context, &vote);
    votes_add(&self->votes, &vote, self->round);
    write_all(self);
    emit(self, (struct chore){CHORE_SEND, .vote = vote});
}

static bool has_quorum(const struct agreement *self, enum step step, int64_t round,
                       const struct digest *digest)
{
    return votes_count(&self->votes, step, round, digest) >= self->quorum;
}

static bool is_present_proposal(const struct agreement *self, const struct witness_vote *vote)
{
    return vote->step == STEP_PROPOSE && vote->round == self->round;
}

static bool may_propose(const struct agreement *self)
{
    size_t me = self->seating.me;
    return self->step == STEP_PROPOSE && seating_leader(&self->seating, self->round) == me &&
           !votes_of(&self->votes, me, STEP_PROPOSE, self->round);
}

/* Lines 12 and 13. */
static void start_round(struct agreement *self, int64_t round)
{
    self->round = round;
    self->step = STEP_PROPOSE;
    self->marks = (struct round_marks){0};
}

/*
 * Not in the paper, where a lock is lifted when its holder's turn comes. A barred witness has no
 * turn, so a leader also takes up what had a quorum of prevotes that reached it late.
 */
static void adopt_late_quorums(struct agreement *self)
{
    FOR_EACH_VOTE (vote, &self->votes) {
        if (vote->step == STEP_PROPOSE && vote->is_valid && vote->round > self->valid.round &&
            vote->round < self->round && has_quorum(self, STEP_PREVOTE, vote->round, &vote->digest))
            self->valid = (struct value){vote->round, vote->digest};
    }
}

/* Lines 14 to 21. In round 0 they wait for work, and the leader has a timer too. */
static bool upon_work(struct agreement *self)
{
    if (self->step != STEP_PROPOSE || self->marks.has_begun ||
        !(self->is_awake || self->round > 0 || votes_round_reached(&self->votes) != NO_ROUND))
        return false;
    self->marks.has_begun = true;
    schedule(self, STEP_PROPOSE);
    adopt_late_quorums(self);
    if (may_propose(self) && self->valid.round != NO_ROUND)
        broadcast(self, STEP_PROPOSE, self->valid.digest, self->valid.round);
    else if (may_propose(self))
        emit(self, (struct chore){CHORE_BUILD, .vote = {STEP_PROPOSE, self->round}});
    return true;
}

/* Lines 23 and 29. */
static bool may_prevote(const struct agreement *self, const struct witness_vote *proposal)
{
    return proposal->is_valid && (self->locked.round <= proposal->valid_round ||
                                  digest_equal(&self->locked.digest, &proposal->digest));
}

/* Lines 22 to 27. The prevote for the block waits for agreement_checked(). */
static bool upon_new_proposal(struct agreement *self)
{
    if (self->step != STEP_PROPOSE || self->marks.has_checked)
        return false;
    FOR_EACH_VOTE (vote, &self->votes) {
        if (!is_present_proposal(self, vote) || vote->valid_round != NO_ROUND)
            continue;
        self->marks.has_checked = true;
        if (may_prevote(self, vote))
            emit(self, (struct chore){CHORE_CHECK, .vote = *vote});
        else
            broadcast(self, STEP_PREVOTE, NIL, NO_ROUND);
        return true;
    }
    return false;
}

/* Lines 28 to 33. */
static bool upon_repeated_proposal(struct agreement *self)
{
    if (self->step != STEP_PROPOSE)
        return false;
    FOR_EACH_VOTE (vote, &self->votes) {
        if (is_present_proposal(self, vote) && vote->valid_round != NO_ROUND &&
            has_quorum(self, STEP_PREVOTE, vote->valid_round, &vote->digest)) {
            broadcast(self, STEP_PREVOTE, may_prevote(self, vote) ? vote->digest : NIL, NO_ROUND);
            return true;
        }
    }
    return false;
}

/* Lines 34 and 35. */
static bool upon_any_prevotes(struct agreement *self)
{
    if (self->step != STEP_PREVOTE || self->marks.has_prevote_timer ||
        !has_quorum(self, STEP_PREVOTE, self->round, NULL))
        return false;
    self->marks.has_prevote_timer = true;
    schedule(self, STEP_PREVOTE);
    return true;
}

/* Lines 36 to 43. */
static bool upon_prevotes_for_block(struct agreement *self)
{
    if (self->step == STEP_PROPOSE || self->valid.round == self->round)
        return false;
    FOR_EACH_VOTE (vote, &self->votes) {
        if (!is_present_proposal(self, vote) || !vote->is_valid ||
            !has_quorum(self, STEP_PREVOTE, self->round, &vote->digest))
            continue;
        self->valid = (struct value){self->round, vote->digest};
        if (self->step == STEP_PREVOTE) {
            self->locked = self->valid;
            broadcast(self, STEP_PRECOMMIT, self->valid.digest, NO_ROUND);
        }
        return true;
    }
    return false;
}

/* Lines 44 to 46. */
static bool upon_prevotes_for_nil(struct agreement *self)
{
    if (self->step != STEP_PREVOTE || !has_quorum(self, STEP_PREVOTE, self->round, &NIL))
        return false;
    broadcast(self, STEP_PRECOMMIT, NIL, NO_ROUND);
    return true;
}

/* Lines 47 and 48. */
static bool upon_any_precommits(struct agreement *self)
{
    if (self->marks.has_precommit_timer || !has_quorum(self, STEP_PRECOMMIT, self->round, NULL))
        return false;
    self->marks.has_precommit_timer = true;
    schedule(self, STEP_PRECOMMIT);
    return true;
}

/* Whatever is held now stays, and is written: it is what lets the others decide too. */
static void decide(struct agreement *self, struct digest digest)
{
    self->step = STEP_SIGN;
    self->decision = digest;
    FOR_EACH_VOTE (vote, &self->votes)
        self->round = max_int64(self->round, vote->round);
}

/* Lines 49 to 54. The next height begins only with the signed block, so this one is signed now. */
static bool upon_precommits_for_block(struct agreement *self)
{
    FOR_EACH_VOTE (vote, &self->votes) {
        if (vote->step != STEP_PRECOMMIT ||
            !has_quorum(self, STEP_PRECOMMIT, vote->round, &vote->digest) ||
            !votes_valid_proposal(&self->votes, &vote->digest))
            continue;
        decide(self, vote->digest);
        broadcast(self, STEP_SIGN, self->decision, NO_ROUND);
        return true;
    }
    return false;
}

/* Lines 55 and 56. Since only a signer's highest round is kept, a higher one counts too. */
static bool upon_later_round(struct agreement *self)
{
    int64_t reached = votes_round_reached(&self->votes);
    if (reached <= self->round)
        return false;
    start_round(self, reached);
    return true;
}

static void advance(struct agreement *self)
{
    while (self->step != STEP_SIGN &&
           (upon_precommits_for_block(self) || upon_later_round(self) || upon_work(self) ||
            upon_repeated_proposal(self) || upon_new_proposal(self) ||
            upon_prevotes_for_block(self) || upon_prevotes_for_nil(self) ||
            upon_any_prevotes(self) || upon_any_precommits(self))) {
    }
    if (self->step != STEP_SIGN || self->has_finished ||
        !has_quorum(self, STEP_SIGN, 0, &self->decision))
        return;
    const struct witness_vote *proposal = votes_valid_proposal(&self->votes, &self->decision);
    self->has_finished = proposal != NULL;
    if (proposal)
        emit(self, (struct chore){CHORE_FINISH, .vote = *proposal});
}

/* Lines 57 to 67. */
void agreement_time_out(struct agreement *self, enum step step, int64_t round)
{
    if (round != self->round || self->step == STEP_SIGN)
        return;
    if (step == STEP_PRECOMMIT)
        start_round(self, round + 1);
    else if (step == self->step)
        broadcast(self, step == STEP_PROPOSE ? STEP_PREVOTE : STEP_PRECOMMIT, NIL, NO_ROUND);
    advance(self);
}

void agreement_propose(struct agreement *self, int64_t round, const struct digest *digest)
{
    if (round != self->round || !may_propose(self))
        return;
    broadcast(self, STEP_PROPOSE, *digest, NO_ROUND);
    advance(self);
}

void agreement_checked(struct agreement *self, const struct witness_vote *proposal, bool passed)
{
    if (proposal->round != self->round || self->step != STEP_PROPOSE)
        return;
    broadcast(self, STEP_PREVOTE, passed ? proposal->digest : NIL, NO_ROUND);
    advance(self);
}

void agreement_wake(struct agreement *self)
{
    self->is_awake = true;
    advance(self);
}

bool agreement_wants(const struct agreement *self, const struct witness_vote *vote)
{
    if (vote->signer >= self->seating.signer_count || vote->valid_round >= vote->round)
        return false;
    if (vote->step == STEP_PROPOSE && vote->signer != seating_leader(&self->seating, vote->round))
        return false;
    return votes_want(&self->votes, vote, self->round);
}

void agreement_hear(struct agreement *self, const struct witness_vote *vote)
{
    if (!agreement_wants(self, vote))
        return;
    const struct witness_vote *rival =
        votes_of(&self->votes, vote->signer, vote->step, vote->round);
    if (rival)
        emit(self, (struct chore){CHORE_EVIDENCE, .vote = *vote, .rival = *rival});
    struct witness_vote heard = *vote;
    heard.is_written = false;
    votes_add(&self->votes, &heard, self->round);
    advance(self);
}

/* The variables of lines 2 to 9 follow from my own votes, and from what was written with them. */
static void recall(struct agreement *self)
{
    FOR_EACH_VOTE (vote, &self->votes) {
        vote->is_written = true;
        if (vote->signer != self->seating.me)
            continue;
        if (vote->step == STEP_PRECOMMIT && !vote_is_nil(vote) && vote->round > self->locked.round)
            self->locked = (struct value){vote->round, vote->digest};
        if (vote->round > self->round)
            start_round(self, vote->round);
        if (vote->round == self->round && vote->step > self->step && vote->step != STEP_SIGN)
            self->step = vote->step;
    }
    self->valid = self->locked;
    const struct witness_vote *signed_by_me =
        votes_of(&self->votes, self->seating.me, STEP_SIGN, 0);
    if (signed_by_me)
        decide(self, signed_by_me->digest);
}

struct agreement *agreement_new(const struct seating *seating, const struct witness_vote *written,
                                size_t written_count, vote_signer_fn *sign, void *context)
{
    struct agreement *self = xmalloc(sizeof *self);
    size_t faulty = (seating->signer_count - 1) / 3;
    *self = (struct agreement){
        .seating = *seating,
        .quorum = 2 * faulty + 1,
        .sign = sign,
        .context = context,
        .votes = {.faulty = faulty},
        .locked = {NO_ROUND},
        .valid = {NO_ROUND},
    };
    for (size_t i = 0; i < written_count; i++)
        votes_add(&self->votes, &written[i], ROUND_MAX);
    recall(self);
    advance(self);
    return self;
}

void agreement_free(struct agreement *self)
{
    votes_clear(&self->votes);
    free(self->chores);
    free(self);
}

bool agreement_next(struct agreement *self, struct chore *chore)
{
    if (self->chores_taken == self->chore_count) {
        self->chores_taken = self->chore_count = 0;
        return false;
    }
    *chore = self->chores[self->chores_taken++];
    return true;
}

struct votes agreement_gossip(const struct agreement *self)
{
    struct votes gossip = {.faulty = self->votes.faulty};
    for (int wants_deciding = 1; wants_deciding >= 0; wants_deciding--) {
        FOR_EACH_VOTE (vote, &self->votes) {
            bool decides = self->step == STEP_SIGN && vote->step != STEP_PREVOTE &&
                           digest_equal(&vote->digest, &self->decision);
            if (decides == wants_deciding &&
                (vote->step != STEP_SIGN || vote->signer == self->seating.me))
                ARRAY_PUSH(gossip.items, gossip.count, *vote);
        }
    }
    return gossip;
}

const struct votes *agreement_votes(const struct agreement *self)
{
    return &self->votes;
}

int64_t agreement_round(const struct agreement *self)
{
    return self->round;
}

const struct digest *agreement_decision(const struct agreement *self)
{
    return self->step == STEP_SIGN ? &self->decision : NULL;
}
