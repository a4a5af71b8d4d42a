/* Becoming a witness: a key, the whole ledger verified, and an offer to serve. */
#pragma once

#include "core/ledger/link.h"
#include "core/ledger/offer.h"
#include "core/ledger/office.h"
#include "node/home/setup.h"

/*
 * Gives a home without a circle a key and the ledger, both at once, so a box may run meanwhile.
 * What was verified is kept if it fails.
 */
MUST_USE bool enlist_home(const struct node_setup *setup, const struct link *link,
                          struct cancel *cancel, struct error *error);

/* Signs the seat's offer with the home's key, which it sets. Gives the relays that keep it. */
MUST_USE relay_set enlist_offer(const struct node_setup *setup, const struct office *office,
                                struct seat *seat, struct cancel *cancel, struct error *error);

/* The API that the ledger names for this home's key, if it names one. */
MUST_USE bool witness_own_api(struct url *api, const struct node_home *home,
                              const struct office *office);
