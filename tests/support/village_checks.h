/* What the tests of the rule book say about a village, which each names `village`. */
#pragma once

#include "base/text.h"
#include "support/unit.h"
#include "support/village.h"

#define KEY(who) village_key(village, who)
#define BALANCE(who) village_balance(village, account_of_key(signer_key(village->people[who])))
#define RESERVE village_balance(village, ACCOUNT_RESERVE)
#define ACT(who, ...) village_act(village, who, (struct act){__VA_ARGS__})
#define BOOK(terms, ...) rules_book(village->trial, &(struct entry){__VA_ARGS__}, terms)

static inline const char *name_of(enum refusal refusal)
{
    return refusal ? refusal_name(refusal) : "booked";
}

#define assert_booked(call) assert_string_equal(name_of(call), "booked")
#define assert_refused(call, refusal) assert_string_equal(name_of(call), refusal_name(refusal))

/* As a wallet sees it. */
static inline struct heart_proposal proposal_of(const struct village *village, struct digest id)
{
    struct heart_proposal proposal;
    assert_true(heart_proposal(&proposal, &village->followed, &id));
    return proposal;
}

#define assert_status(id, name) \
    assert_string_equal(proposal_status_name(proposal_of(village, id).status), name)

/* Proposed by `who` and voted for by Bor, in a block of its own. */
static inline struct digest pass(struct village *village, size_t who, struct act act)
{
    assert_booked(village_act(village, who, act));
    struct digest id = village->act->id;
    assert_booked(village_vote(village, BOR, id, true));
    if (who > CENE)
        assert_booked(village_vote(village, ANA, id, true));
    village_wait(village, 1);
    return id;
}

/* Books the blocks that carry out what has passed. */
static inline void await_notice(struct village *village)
{
    village_wait(village, VILLAGE_NOTICE_S);
    do
        village_wait(village, 1);
    while (rules_next_due(&village->state) <= village->now);
}

static inline struct digest decide(struct village *village, size_t who, struct act act)
{
    struct digest id = pass(village, who, act);
    await_notice(village);
    assert_status(id, "done");
    return id;
}
