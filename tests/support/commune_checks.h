/* What the tests of the rule book say about a commune, which each names `commune`. */
#pragma once

#include "base/text.h"
#include "support/commune.h"
#include "support/unit.h"

#define KEY(who) commune_key(commune, who)
#define BALANCE(who) commune_balance(commune, account_of_key(signer_key(commune->people[who])))
#define RESERVE commune_balance(commune, ACCOUNT_RESERVE)
#define ACT(who, ...) commune_act(commune, who, (struct act){__VA_ARGS__})
#define BOOK(terms, ...) rules_book(commune->trial, &(struct entry){__VA_ARGS__}, terms)

static inline const char *name_of(enum refusal refusal)
{
    return refusal ? refusal_name(refusal) : "booked";
}

#define assert_booked(call) assert_string_equal(name_of(call), "booked")
#define assert_refused(call, refusal) assert_string_equal(name_of(call), refusal_name(refusal))

/* As a wallet sees it. */
static inline struct heart_proposal proposal_of(const struct commune *commune, struct digest id)
{
    struct heart_proposal proposal;
    assert_true(heart_proposal(&proposal, &commune->followed, &id));
    return proposal;
}

#define assert_status(id, name) \
    assert_string_equal(proposal_status_name(proposal_of(commune, id).status), name)

/* Proposed by `who` and voted for by Bor, in a block of its own. */
static inline struct digest pass(struct commune *commune, size_t who, struct act act)
{
    assert_booked(commune_act(commune, who, act));
    struct digest id = commune->act->id;
    assert_booked(commune_vote(commune, BOR, id, true));
    if (who > CENE)
        assert_booked(commune_vote(commune, ANA, id, true));
    commune_wait(commune, 1);
    return id;
}

/* Books the blocks that carry out what has passed. */
static inline void await_notice(struct commune *commune)
{
    commune_wait(commune, COMMUNE_NOTICE_S);
    do
        commune_wait(commune, 1);
    while (rules_next_due(&commune->state) <= commune->now);
}

static inline struct digest decide(struct commune *commune, size_t who, struct act act)
{
    struct digest id = pass(commune, who, act);
    await_notice(commune);
    assert_status(id, "done");
    return id;
}
