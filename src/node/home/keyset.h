/* The secret keys in a node's keys/ folder, and what is signed with them. */
#pragma once

#include "core/ledger/witness.h"
#include "keys/signer.h"
#include "node/home/home.h"

/* Any of them may be missing. */
struct keyset {
    struct signer *founder; /* signs only at the founding */
    struct signer *circle;
    struct signer *clearing;
    struct signer *witnesses[SIGNERS_MAX]; /* the first proposes */
    size_t witness_count;
    bool was_exposed; /* other users could read the files, until they were loaded */
};

void keyset_clear(struct keyset *keyset);

/* Each fills an empty keyset, to be cleared either way. Creating keeps keys that are there. */
MUST_USE bool keyset_create(struct keyset *keyset, const struct node_home *home,
                            size_t witness_count, struct error *error);

/* Loads the keys that are there. It closes their files to other users, or else fails. */
MUST_USE bool keyset_load_any(struct keyset *keyset, const struct node_home *home,
                              struct error *error);

/* The same, and names a missing one that a node needs to run a circle alone. */
MUST_USE bool keyset_load(struct keyset *keyset, const struct node_home *home, struct error *error);

/* What to tell the operator of `was_exposed`. */
const char *keyset_exposure_text(void);

/* Whether each key that is there is one that the office names. */
MUST_USE bool keyset_belongs(const struct keyset *keyset, const struct office *office,
                             struct error *error);

/* Whether they also suffice to sign its blocks and records. */
MUST_USE bool keyset_serves(const struct keyset *keyset, const struct office *office,
                            struct error *error);

const struct signer *keyset_proposer(const struct keyset *keyset);

/* The event of a block's or a seal's draft, signed by each witness here and by the proposer. */
MUST_USE struct event *keyset_witness(const struct keyset *keyset, struct draft *draft,
                                      const struct digest *message);
