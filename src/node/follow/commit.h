/* The one way in for a block, whether this node has built it, restores it or follows another's. */
#pragma once

#include "node/home/keyset.h"
#include "node/ledger/ledger.h"

struct commit {
    const struct event *event; /* with its quorum */
    struct effect *effect;     /* which the rule book gave for it */

    /* The event, read. NULL will do if it has only payments that leave the clearing member out. */
    const struct block *block;
    enum durability durability;
};

/*
 * Stores the block with all that follows from it, and then moves the ledger on. The records and
 * references that it calls for become notices, as far as the keyset can sign them.
 */
MUST_USE bool commit_block(struct ledger *ledger, const struct keyset *keyset,
                           const struct commit *commit, struct error *error);
