#include "consensus/votes.h"

#include "base/memory.h"

/* Bit i stands for the office's signers[i]. */
typedef uint32_t signer_set;

bool vote_is_nil(const struct witness_vote *vote)
{
    return digest_equal(&vote->digest, &NIL);
}

void votes_clear(struct votes *votes)
{
    free(votes->items);
    *votes = (struct votes){0};
}

size_t votes_count(const struct votes *votes, enum step step, int64_t round,
                   const struct digest *digest)
{
    signer_set signers = 0;
    FOR_EACH_VOTE (vote, votes) {
        if (vote->step == step && vote->round == round &&
            (!digest || digest_equal(&vote->digest, digest)))
            signers |= 1U << vote->signer;
    }
    return (size_t)__builtin_popcount(signers);
}

/* Whether an honest witness has voted for what this vote names, or for a proposal's block. */
static bool is_backed(const struct votes *votes, const struct witness_vote *vote)
{
    if (vote->step != STEP_PROPOSE)
        return votes_count(votes, vote->step, vote->round, &vote->digest) > votes->faulty;
    return votes_count(votes, STEP_PREVOTE, vote->round, &vote->digest) > votes->faulty ||
           votes_count(votes, STEP_PRECOMMIT, vote->round, &vote->digest) > votes->faulty;
}

bool votes_want(const struct votes *votes, const struct witness_vote *vote, int64_t round)
{
    size_t rivals = 0;
    FOR_EACH_VOTE (held, votes) {
        if (held->signer != vote->signer)
            continue;
        if (vote->round > round && held->round > vote->round)
            return false;
        if (held->step != vote->step || held->round != vote->round)
            continue;
        if (digest_equal(&held->digest, &vote->digest) && held->valid_round == vote->valid_round)
            return false;
        rivals++;
    }
    return rivals < 2 || (vote->round <= round && is_backed(votes, vote));
}

void votes_add(struct votes *votes, const struct witness_vote *vote, int64_t round)
{
    size_t kept = 0;
    for (size_t i = 0; i < votes->count; i++) {
        const struct witness_vote *held = &votes->items[i];
        if (held->signer != vote->signer || held->round <= round || held->round >= vote->round)
            votes->items[kept++] = *held;
    }
    votes->count = kept;
    ARRAY_PUSH(votes->items, votes->count, *vote);
}

const struct witness_vote *votes_of(const struct votes *votes, size_t signer, enum step step,
                                    int64_t round)
{
    FOR_EACH_VOTE (vote, votes) {
        if (vote->signer == signer && vote->step == step && vote->round == round)
            return vote;
    }
    return NULL;
}

const struct witness_vote *votes_valid_proposal(const struct votes *votes,
                                                const struct digest *digest)
{
    FOR_EACH_VOTE (vote, votes) {
        if (vote->step == STEP_PROPOSE && vote->is_valid && digest_equal(&vote->digest, digest))
            return vote;
    }
    return NULL;
}

int64_t votes_round_reached(const struct votes *votes)
{
    int64_t highest[SIGNERS_MAX];
    for (size_t i = 0; i < SIGNERS_MAX; i++)
        highest[i] = NO_ROUND;
    FOR_EACH_VOTE (vote, votes)
        highest[vote->signer] = max_int64(highest[vote->signer], vote->round);

    int64_t reached = NO_ROUND;
    for (size_t i = 0; i < SIGNERS_MAX; i++) {
        size_t as_high = 0;
        for (size_t j = 0; highest[i] > reached && j < SIGNERS_MAX; j++)
            as_high += highest[j] >= highest[i];
        if (as_high > votes->faulty)
            reached = highest[i];
    }
    return reached;
}
