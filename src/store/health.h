/* How each relay has behaved, remembered between runs. */
#pragma once

#include "net/client/net.h"
#include "store/evidence.h"

struct relay_health {
    size_t failures;  /* in a row; 0 if its last request was answered */
    enum fault fault; /* the last one, even if it has recovered */
    int64_t fault_at;
    int64_t round_trip_ms; /* or -1 */
};

struct relay_health health_recall(struct db *db, const struct url *relay);
void health_store(struct db *db, const struct url *relay, const struct relay_health *health);

/* The greatest height that the relay was seen to hold, or 0. */
int64_t health_newest_block(struct evidence *evidence, const struct url *relay);
