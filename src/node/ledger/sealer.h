/*
 * Ending the circle's days. A seal says nothing but what the blocks say, its time included, so
 * sealing a day again after a restore gives the same seal.
 */
#pragma once

#include "node/home/keyset.h"
#include "node/ledger/ledger.h"

/* Where the last sealed day ends, or 0. */
int64_t sealer_sealed_until(struct db *db);

/* The last block of that day, or 0. It is above the tip while a restore is incomplete. */
int64_t sealer_sealed_height(struct db *db);

/* Whether a day must be sealed before a block of this time. */
bool sealer_is_due(const struct ledger *ledger, int64_t at);

/* Commits the next day's snapshot, seal and head, which take the tip as its last block. */
MUST_USE bool sealer_seal_day(struct ledger *ledger, const struct keyset *keyset,
                              struct day *sealed, struct error *error);

/* Notes a seal that is on the relays already, so that the next follows it. */
void sealer_remember(struct db *db, const struct seal *seal);
