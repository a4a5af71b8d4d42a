/* The secret keys in a node's keys/ folder, and what is signed with them. */
#pragma once

#include "core/ledger/witness.h"
#include "keys/signer.h"
#include "node/home/home.h"

/* Any of them may be missing. */
struct keyset {
    const struct node_home *home;
    struct signer *founder; /* signs only at the founding */
    struct signer *circle;  /* the first */
    struct signer *clearing;
    struct signer *witnesses[SIGNERS_MAX]; /* the first proposes */
    size_t witness_count;
    bool was_exposed; /* other users could read the files, until they were loaded */
};

void keyset_clear(struct keyset *keyset);

/* Each fills an empty keyset, to be cleared either way. Creating keeps keys that are there. */
MUST_USE bool keyset_create(struct keyset *keyset, const struct node_home *home,
                            size_t witness_count, struct error *error);

/* The same for a home that only witnesses, and so has one key. */
MUST_USE bool keyset_create_witness(struct keyset *keyset, const struct node_home *home,
                                    struct error *error);

/* Moves one of several witnesses' keys into a new home, as its only key. */
MUST_USE bool keyset_give_away(const struct node_home *from, size_t index,
                               const struct node_home *to, struct error *error);

/* Loads the keys that are there. It closes their files to other users, or else fails. */
MUST_USE bool keyset_load_any(struct keyset *keyset, const struct node_home *home,
                              struct error *error);

/* The same, and names a missing one that the founder's home needs, or a witness's. */
MUST_USE bool keyset_load(struct keyset *keyset, const struct node_home *home, struct error *error);

/* The key that keyset_proposer() would give, if it can be read. It changes no file. */
MUST_USE bool keyset_witness_key(struct key *key, const struct node_home *home);

/* What to tell the operator of `was_exposed`. */
const char *keyset_exposure_text(void);

/*
 * Whether the office names each key that is there. A Heart may have replaced all but the founder's.
 */
MUST_USE bool keyset_belongs(const struct keyset *keyset, const struct office *office,
                             struct error *error);

/* Whether they also suffice to run a node: under an operator, to sign its blocks and records. */
MUST_USE bool keyset_serves(const struct keyset *keyset, const struct office *office,
                            struct error *error);

/* Whether the witnesses' keys that are here make a quorum by themselves. */
bool keyset_signs_alone(const struct keyset *keyset, const struct office *office);

/* The key with which this home writes blocks, whether or not the office calls it its proposer. */
const struct signer *keyset_proposer(const struct keyset *keyset);

/* The key that signs the trials of a relay, or NULL. */
const struct signer *keyset_prober(const struct keyset *keyset);

/*
 * Certifying: the event of a block's or a seal's draft, with the signature of each of the office's
 * witnesses that is here, and by `author`. ERROR_NO_KEY unless that makes a quorum.
 */
MUST_USE struct event *keyset_witness(const struct keyset *keyset, const struct office *office,
                                      const struct key *author, struct draft *draft,
                                      const struct digest *message, struct error *error);

/* Makes and stores a key that the Heart may vote in as the circle key. */
MUST_USE struct signer *keyset_make_circle_key(const struct node_home *home, struct error *error);

/*
 * The office's circle key, the first or a later one, if the home has it now. The caller frees it.
 */
MUST_USE struct signer *keyset_circle_key(const struct keyset *keyset, const struct office *office);
