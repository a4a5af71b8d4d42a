/* Each relay's record: how it did on the node's samples, summed by the day in UTC. */
#pragma once

#include "core/ledger/day.h"
#include "core/nostr/url.h"
#include "store/db.h"

struct relay_tally {
    int64_t calls; /* samples that were due */
    int64_t answered;
    int64_t asked; /* events, in the samples that were answered */
    int64_t held;
    int64_t round_trip_ms; /* of those samples together */
};

void tally_add(struct relay_tally *sum, const struct relay_tally *more);

/* Adds it to today's. */
void tally_store(struct db *db, const struct url *relay, const struct relay_tally *tally);
