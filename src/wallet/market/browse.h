/* Bringing the home's listings up to date. */
#pragma once

#include "wallet/market/harvest.h"

enum {
    /* A listing that reaches the relays later than this after its own time may be missed. */
    LISTING_LATE_S = SECONDS_PER_DAY
};

/*
 * Reads what is new, and proves who is a member. What it did read is kept if it fails. `haul` is
 * that of the home's own circle, and may be NULL.
 */
MUST_USE bool market_read(struct wallet *wallet, bool with_partners, struct patience patience,
                          struct haul *haul, struct error *error);

/* Only the partners' listings, and their rates. */
MUST_USE bool market_read_partners(struct wallet *wallet, struct patience patience,
                                   struct error *error);
