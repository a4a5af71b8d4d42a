/* The reference, kind 43921: the findable copy of what a block says of a member who has left. */
#pragma once

#include "core/rules/state.h"

struct reference {
    struct pin circle;
    struct key member;
    int64_t height; /* of the block that books it */
    struct digest digest;
    struct currency currency;
    int64_t joined_at;
    int64_t left_at;
    struct project_lists projects;
};

/*
 * The unsigned event, by a signer, for a key of effect_references(). `state` has that block as tip.
 */
MUST_USE struct event *reference_to_event(const struct state *state, const struct key *member,
                                          const struct key *author);

/* Judges the form, the id and the signature. Until reference_holds(), it is only anyone's word. */
MUST_USE bool reference_from_event(struct reference *reference, const struct event *event);

/*
 * Whether a valid block of its circle says the same. Of the projects a block has only the counts.
 */
bool reference_holds(const struct reference *reference, const struct office *office,
                     const struct block *block);

/* The block's reference of the member, or NULL. */
const struct entry *block_reference(const struct block *block, const struct key *member);
