/* Reading our own circle's blocks from the relays into the ledger, with every check of an audit. */
#pragma once

#include "node/home/keyset.h"
#include "node/home/setup.h"
#include "node/ledger/ledger.h"

struct replay {
    const struct node_setup *setup;
    const struct keyset *keyset;
    struct ledger *ledger;
    struct cancel *cancel;
};

/* Goes from the ledger's tip to the relays'. What was replayed is kept even if it fails. */
MUST_USE bool replay_from_relays(const struct replay *replay, const struct link *link,
                                 struct error *error);
