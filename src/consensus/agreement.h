/*
 * One witness's part in agreeing on one height, and then in signing it. Pure: votes and time-outs
 * go in, and chores come out. After each call, carry out all that agreement_next() gives, in order.
 */
#pragma once

#include "consensus/votes.h"

/* All but `me` must be the same at every witness. */
struct seating {
    size_t signer_count; /* 3f + 1 */
    size_t me;           /* `signer_count` for one who only listens */
    size_t first_leader;
    uint32_t barred; /* bit i: signer i never leads. At least one is clear */
};

size_t seating_leader(const struct seating *seating, int64_t round);

/* Signs this witness's own vote, and does nothing else. */
typedef struct signature vote_signer_fn(void *context, const struct witness_vote *vote);

enum chore_type {
    CHORE_WRITE,    /* store `vote`, a proposal with its block; durably before the next send */
    CHORE_SEND,     /* send `vote` to the others */
    CHORE_TIMER,    /* call agreement_time_out() with `vote`'s step and round after `ms` */
    CHORE_BUILD,    /* I lead `vote.round`: call agreement_propose(), unless round 0 has no work */
    CHORE_CHECK,    /* make the checks that no audit can repeat, and call agreement_checked() */
    CHORE_FINISH,   /* a quorum has signed the proposal `vote`: its author publishes it */
    CHORE_EVIDENCE, /* one witness signed both `vote` and `rival` in one step */
};

struct chore {
    enum chore_type type;
    struct witness_vote vote;
    struct witness_vote rival;
    int64_t ms;
};

struct agreement;

/* Goes on from what was written for this height before, if anything. */
MUST_USE struct agreement *agreement_new(const struct seating *seating,
                                         const struct witness_vote *written, size_t written_count,
                                         vote_signer_fn *sign, void *context);
void agreement_free(struct agreement *self);
DEFINE_OWNED(agreement)

MUST_USE bool agreement_next(struct agreement *self, struct chore *chore);

/* Something bookable waits. Until then, or until others vote, round 0 is silent. */
void agreement_wake(struct agreement *self);

/* Whether hearing it would change anything. Ask before paying for its signature or its block. */
bool agreement_wants(const struct agreement *self, const struct witness_vote *vote);

/* The vote's signature holds, and a proposal's `is_valid` is set. */
void agreement_hear(struct agreement *self, const struct witness_vote *vote);

/* The answers to chores. One that comes too late is ignored. */
void agreement_time_out(struct agreement *self, enum step step, int64_t round);
void agreement_propose(struct agreement *self, int64_t round, const struct digest *digest);
void agreement_checked(struct agreement *self, const struct witness_vote *proposal, bool passed);

/* What to send again each second while the height is open, the deciding votes first. */
MUST_USE struct votes agreement_gossip(const struct agreement *self);

const struct votes *agreement_votes(const struct agreement *self);
int64_t agreement_round(const struct agreement *self);

/* NULL until a digest is decided. */
const struct digest *agreement_decision(const struct agreement *self);
