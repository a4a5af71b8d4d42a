/*
 * A recovery is voted on while nothing can be booked, so its acts wait on the relays. The home
 * keeps those of the next height, and shows each recovery as an open proposal whose `height` is 0.
 */
#pragma once

#include "wallet/heart/reading.h"

/* Asks the relays for them, in a circle with several witnesses. */
MUST_USE bool recoveries_fetch(struct wallet *wallet, const struct heart *heart,
                               struct patience patience, struct error *error);

/* Adds the stored ones to the heart in memory. */
void recoveries_add(struct heart *heart, struct wallet *wallet);

/* The stored act, or NULL. */
MUST_USE struct event *recovery_event(struct wallet *wallet, const struct digest *id);

/*
 * Listens to the witnesses for the block that they have decided and wait for, and gives the act its
 * height, digest and author.
 */
MUST_USE bool recovery_find_lost(struct act *recovery, struct wallet *wallet,
                                 const struct heart *heart, struct patience patience,
                                 struct error *error);
