/* The stored events that go to the relays: our blocks, and the notices. */
#pragma once

#include "node/copies.h"
#include "node/errand.h"
#include "node/keyset.h"

/* Stores an event of ours and gives its number. A head or a record replaces the one before. */
int64_t postbag_add(struct db *db, const struct event *event);

/* Stores another circle's event that a booking relies on. It may be NULL. */
void postbag_add_foreign(struct db *db, const struct event *event);

/* Stores the signed record of an office that a block books. */
void postbag_add_record(struct db *db, const struct keyset *keyset, const struct office *office);

/* Our newest notice of a kind, or NULL. `number` may be NULL. */
MUST_USE struct event *postbag_newest(struct db *db, enum kind kind, int64_t *number);

/* The position of the track's last event, or 0. */
int64_t postbag_end(struct db *db, enum track track);

/* Fills an empty parcel with the first events from above `after` up to `last`. */
void postbag_load(struct parcel *parcel, struct db *db, enum track track, int64_t after,
                  int64_t last);

/* How far a relay has come, as last stored. */
struct relay_progress {
    int64_t held[TRACK_COUNT];
    enum fault fault;
};

struct relay_progress postbag_progress(struct db *db, const struct url *relay);
void postbag_store_progress(struct db *db, const struct url *relay,
                            const struct relay_progress *progress);

/* The greatest position up to which a track is final, given each listed relay's progress. */
int64_t progress_final(const struct office *office, const struct relay_progress *relays,
                       enum track track);
relay_set progress_holders(const struct office *office, const struct relay_progress *relays,
                           enum track track, int64_t position);
