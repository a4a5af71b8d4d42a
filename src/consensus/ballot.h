/* Witnesses' messages: what is signed in a vote, and the events of kind 23911 that carry votes. */
#pragma once

#include "consensus/votes.h"
#include "core/ledger/day.h"
#include "core/nostr/draft.h"

enum {
    BALLOT_VOTES_MAX = 200 /* in one event, which stays under EVENT_WRITTEN_MAX */
};

/* What is being agreed on: the block at a height, or a day's seal. */
struct slot {
    enum kind kind;         /* KIND_BLOCK or KIND_SEAL */
    int64_t height;         /* of a block */
    struct day day;         /* of a seal */
    struct digest recovery; /* the decision that opened the height afresh, or NIL */
};

bool slot_equal(const struct slot *a, const struct slot *b);

/* Its height or its day. */
struct tag_text slot_text(const struct slot *slot);

/* What the vote's signer signs, as a text for the caller to free, and as its hash. */
MUST_USE char *vote_text(const struct digest *circle, const struct slot *slot,
                         const struct witness_vote *vote);
struct digest vote_message(const struct digest *circle, const struct slot *slot,
                           const struct witness_vote *vote);

bool vote_is_authentic(const struct office *office, const struct slot *slot,
                       const struct witness_vote *vote);

/*
 * No signature in it has been checked. A `sign` names no slot, and counts wherever it is authentic.
 * A proposal's `signer` is left 0: it is the leader of its round, whom the seating knows.
 */
struct ballot {
    struct slot slot;
    struct votes votes;     /* one proposal, one sign, or any prevotes and precommits */
    struct event *proposed; /* with a proposal: the block or seal, unsigned and without `qs` */
};

void ballot_clear(struct ballot *ballot);

/* False for another circle's, an unknown step or a malformed one. Strangers' votes are left out. */
MUST_USE bool ballot_read(struct ballot *ballot, const struct event *event,
                          const struct office *office);

MUST_USE struct draft ballot_of_proposal(const struct slot *slot,
                                         const struct witness_vote *proposal,
                                         const struct event *proposed, int64_t now);

/* At most BALLOT_VOTES_MAX prevotes and precommits. */
MUST_USE struct draft ballot_of_votes(const struct office *office, const struct slot *slot,
                                      const struct witness_vote *votes, size_t count, int64_t now);

MUST_USE struct draft ballot_of_sign(const struct office *office, const struct witness_vote *sign,
                                     int64_t now);
