/* The secret keys in a node's keys/ folder, and what is signed with them. */
#pragma once

#include "core/ledger/witness.h"
#include "keys/signer.h"
#include "node/home/home.h"

struct keyset {
    struct signer *founder;
    struct signer *circle;
    struct signer *clearing;
    struct signer *witnesses[SIGNERS_MAX]; /* the first proposes */
    size_t witness_count;
};

void keyset_clear(struct keyset *keyset);

/* Each fills an empty keyset, to be cleared either way. Creating keeps keys that are there. */
MUST_USE bool keyset_create(struct keyset *keyset, const struct node_home *home,
                            size_t witness_count, struct error *error);
MUST_USE bool keyset_load(struct keyset *keyset, const struct node_home *home, struct error *error);

/* Whether these are the keys that the office names. */
MUST_USE bool keyset_serves(const struct keyset *keyset, const struct office *office,
                            struct error *error);

const struct signer *keyset_proposer(const struct keyset *keyset);

/* The event of a block's or a seal's draft, signed by every witness and by the proposer. */
MUST_USE struct event *keyset_witness(const struct keyset *keyset, struct draft *draft,
                                      const struct digest *message);
