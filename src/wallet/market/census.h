/* Which of those who list or write are members now, by the ledger; and what they are called. */
#pragma once

#include "wallet/home/wallet.h"

/* Puts a key on the circle's roll, to be proven, and has its name asked for again. */
void census_enter(struct db *db, const struct digest *circle, const struct key *key);

/*
 * Proves all on the reader's roll against its stored block at `tip`: by the blocks since the last
 * time if those are few, and otherwise by the node's proofs. Whom it can't prove stays as before.
 */
MUST_USE bool census_prove(struct wallet *wallet, struct reader *reader, int64_t tip,
                           struct patience patience, struct error *error);

/* Keeps what a present balance proves. */
void census_mark(struct db *db, const struct digest *circle, const struct key *key,
                 const struct balance *balance);
