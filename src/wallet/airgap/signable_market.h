/* Listings and their removal, with the key on a signing box. */
#pragma once

#include "core/wire/carried.h"
#include "wallet/airgap/signable.h"

extern const struct signable signable_listing; /* one listing, or one deletion */

/* Fills an empty file with a copy of the drafted event. The office must be known. */
MUST_USE bool prepare_listing(struct carried *carried, const struct event *event,
                              struct wallet *wallet, struct error *error);
