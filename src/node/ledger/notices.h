/* Storing notices: every event that goes to the relays and isn't one of our blocks. */
#pragma once

#include "node/home/keyset.h"

/* The two things that are published, each in its own order. */
enum track {
    TRACK_BLOCKS,  /* by height */
    TRACK_NOTICES, /* by number */
    TRACK_COUNT
};

/* The position of the track's last event, or 0. */
int64_t track_end(struct db *db, enum track track);

/* Stores an event of ours and gives its number. A head or a record replaces the one before. */
int64_t notices_add(struct db *db, const struct event *event);

/*
 * The same for a member's name, or another circle's event that a booking relies on. NULL gives 0.
 */
int64_t notices_add_foreign(struct db *db, const struct event *event);

/*
 * Stores the signed record of an office that a block books. Without the founder's key, the
 * founder's signature comes from the record before; with neither, or without the office's circle
 * key, there is no record.
 */
void notices_add_record(struct db *db, const struct keyset *keyset, const struct office *office);

/* Our newest notice of a kind, or NULL. `number` may be NULL. */
MUST_USE struct event *notices_newest(struct db *db, enum kind kind, int64_t *number);
