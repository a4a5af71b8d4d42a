/* Reading the stored events in the order in which they go to the relays. */
#pragma once

#include "node/sync/parcel.h"
#include "store/db.h"

/* The two things that are published, each in its own order. */
enum track {
    TRACK_BLOCKS,  /* by height */
    TRACK_NOTICES, /* by number */
    TRACK_COUNT
};

/* The position of the track's last event, or 0. */
int64_t track_end(struct db *db, enum track track);

/* Fills an empty parcel with the first events from above `after` up to `last`. */
void track_load(struct parcel *parcel, struct db *db, enum track track, int64_t after,
                int64_t last);
