/* What the witnesses have said about one height, kept within bounds whatever liars send. */
#pragma once

#include "core/ledger/office.h"

enum step {
    STEP_PROPOSE,
    STEP_PREVOTE,
    STEP_PRECOMMIT,
    STEP_SIGN, /* a `qs`, which has no round: it counts as round 0 */
};

enum {
    NO_ROUND = -1,
    ROUND_MAX = 1000000000
};

#define NIL ((struct digest){0})

/* One signed word of one witness. A proposal is one too, and its block is known by the digest. */
struct witness_vote {
    enum step step;
    int64_t round;
    struct digest digest;
    size_t signer; /* its place in the office */
    struct signature signature;
    int64_t valid_round; /* of a proposal; else NO_ROUND */
    bool is_valid;       /* of a proposal: the rule book gives exactly this block */
    bool is_written;
};

bool vote_is_nil(const struct witness_vote *vote);

/* Set `faulty`, the f of 3f + 1, and zero the rest. */
struct votes {
    size_t faulty;
    struct witness_vote *items;
    size_t count;
};

void votes_clear(struct votes *votes);

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define FOR_EACH_VOTE(name, votes)                   \
    for (struct witness_vote *name = (votes)->items; \
         name && name < (votes)->items + (votes)->count; name++)
// NOLINTEND(bugprone-macro-parentheses)

/*
 * Whether the vote is new and worth keeping for a witness in `round`. Above that round only each
 * signer's highest is. A signer's third word in one step is only if f + 1 have voted for it, as
 * they have for all that can reach a quorum.
 */
bool votes_want(const struct votes *votes, const struct witness_vote *vote, int64_t round);

/* Adds one that is wanted. Pointers into `items` don't outlast it. */
void votes_add(struct votes *votes, const struct witness_vote *vote, int64_t round);

/* The signer's first word in a step, or NULL. */
const struct witness_vote *votes_of(const struct votes *votes, size_t signer, enum step step,
                                    int64_t round);

/* How many signers voted for the digest, or for anything if that is NULL. */
size_t votes_count(const struct votes *votes, enum step step, int64_t round,
                   const struct digest *digest);

/* A valid proposal of this digest from any round, or NULL. */
const struct witness_vote *votes_valid_proposal(const struct votes *votes,
                                                const struct digest *digest);

/* The highest round that f + 1 signers have reached, and so an honest one; or NO_ROUND. */
int64_t votes_round_reached(const struct votes *votes);
