/* Fetching the wraps that are left for the home's key, and opening them. */
#pragma once

#include "wallet/market/harvest.h"

struct signer;

/* Starts as `{0}`, and must stay where it is. */
struct inbox {
    struct harvest harvest;
    const struct signer *signer;
    struct haul haul;
    struct error trouble;
};

void inbox_clear(struct inbox *inbox);

/*
 * Stores the new wraps, sealed. `signer` may be NULL, and is only for relays that ask who we are.
 * If it `listens`, the harvest's trawl goes on storing them.
 */
MUST_USE bool inbox_fetch(struct inbox *inbox, struct wallet *wallet, const struct signer *signer,
                          bool listens, struct patience patience, struct error *error);

/* How many wraps wait to be opened. */
size_t inbox_sealed(struct wallet *wallet);

/* Opens them all. It needs no network. */
MUST_USE bool inbox_open(struct wallet *wallet, const struct signer *signer, struct cancel *cancel,
                         struct error *error);

/*
 * Proves whether new senders are members, here or in a partner circle, and fetches their names.
 * Then strangers' oldest messages go, if there are too many.
 */
MUST_USE bool inbox_place_senders(struct wallet *wallet, struct patience patience,
                                  struct error *error);
