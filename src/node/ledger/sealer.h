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

/* The next seal as the blocks so far make it, without its digest and its chunks. */
struct seal sealer_next(const struct ledger *ledger);

/* The unsigned snapshot of the tree at the seal's last height; empty if `tree` is NULL. */
MUST_USE struct event_list sealer_chunks(const struct office *office, const struct tree *tree,
                                         const struct seal *seal);

/* Commits a seal by `author` with its head, and its chunks if they are as many as it says. */
MUST_USE bool sealer_store(struct db *db, const struct signer *author, const struct event *event,
                           const struct seal *seal, struct event_list *chunks, struct error *error);

/* Notes a seal that is decided, so that the next follows it. */
void sealer_remember(struct db *db, const struct seal *seal);
bool sealer_has_decided(struct db *db, const struct seal_name *name);

/* The same for a valid seal or head, which is kept as a notice. */
void sealer_adopt(struct db *db, const struct event *event, const struct seal *seal);
bool sealer_holds_seal(struct db *db, int64_t until);
