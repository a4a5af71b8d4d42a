/* Each relay's record: how it did on samples, summed by the day in UTC. */
#pragma once

#include "core/ledger/day.h"
#include "core/nostr/url.h"
#include "store/db.h"

extern const char tally_schema_2[];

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

/* Both days are included. */
struct relay_tally tally_sum(struct db *db, const struct url *relay, struct day first,
                             struct day last);

/* In words, for the caller to free. */
MUST_USE char *tally_text(const struct relay_tally *tally);
