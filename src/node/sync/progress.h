/* How far each relay holds each track, and what is final by that. */
#pragma once

#include "core/ledger/office.h"
#include "net/client/net.h"
#include "node/ledger/notices.h"

struct relay_progress {
    int64_t held[TRACK_COUNT]; /* all up to here was read back once */
    int64_t lacking;           /* the lowest height that it has lost since, or 0 */
    enum fault fault;
};

/* As last stored; all is 0 for a relay that is new. */
struct relay_progress progress_recall(struct db *db, const struct url *relay);
void progress_store(struct db *db, const struct url *relay, const struct relay_progress *progress);

/* False if the relay fails or has lost blocks; the error names it, and says how. */
bool progress_is_sound(const struct relay_progress *progress, const struct url *relay,
                       struct error *error);

/* The greatest position up to which a track is final, given each listed relay's progress. */
int64_t progress_final(const struct office *office, const struct relay_progress *relays,
                       enum track track);
relay_set progress_holders(const struct office *office, const struct relay_progress *relays,
                           enum track track, int64_t position);
