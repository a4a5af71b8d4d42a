/* Storing notices: every event that goes to the relays and isn't one of our blocks. */
#pragma once

#include "node/home/keyset.h"

/* Stores an event of ours and gives its number. A head or a record replaces the one before. */
int64_t notices_add(struct db *db, const struct event *event);

/* Stores another circle's event that a booking relies on. It may be NULL. */
void notices_add_foreign(struct db *db, const struct event *event);

/* Stores the signed record of an office that a block books. */
void notices_add_record(struct db *db, const struct keyset *keyset, const struct office *office);

/* Our newest notice of a kind, or NULL. `number` may be NULL. */
MUST_USE struct event *notices_newest(struct db *db, enum kind kind, int64_t *number);
