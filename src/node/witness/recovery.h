/* The stewards' acts for a height whose decided block never came. They wait on the relays. */
#pragma once

#include "core/nostr/event.h"
#include "core/rules/rules.h"
#include "node/ledger/ledger.h"

/* `{0}` has none. Each is authentic and a steward's. */
struct recovery_acts {
    struct event_list proposals;
    struct event_list votes; /* on anything, since a vote may come before its proposal */
};

void recovery_acts_clear(struct recovery_acts *acts);

/* Keeps it if it may matter. True for a recovery of the tip or the next, or a vote on one. */
bool recovery_take(struct recovery_acts *acts, const struct state *state,
                   const struct event *event);

/* The block that books this recovery with the votes that are held, or NULL if it hasn't passed. */
MUST_USE struct trial *recovery_trial(const struct recovery_acts *acts, const struct ledger *ledger,
                                      const struct event *proposal, int64_t at);

/* Of those that name this block and have passed, the one that every witness takes; or NULL. */
const struct event *recovery_passed(const struct recovery_acts *acts, const struct ledger *ledger,
                                    const struct event *lost, int64_t at);

/* Whether the stewards have voted to do without the ledger's own tip. */
bool recovery_disowns_tip(const struct recovery_acts *acts, const struct state *state);

/* The relays that are this witness's own: of its operator, or at its API's host and port. */
relay_set relays_of_witness(const struct state *state, const struct key *witness);
