/* Reading a topic from a circle's relays, from where each of them was last read. */
#pragma once

#include "reader/prove/trawl.h"
#include "wallet/home/wallet.h"

/* Starts as `{0}`. */
struct harvest {
    struct wallet *wallet;
    struct office *office;
    const char *topic;
    int64_t started_at;
    struct trawl *trawl;
};

void harvest_clear(struct harvest *harvest);

/* Asks, and doesn't wait. It sets the terms' times, `look_back_s` before each relay's last read. */
MUST_USE bool harvest_start(struct harvest *harvest, struct wallet *wallet, struct reader *reader,
                            const char *topic, int64_t look_back_s, struct trawl_terms terms,
                            struct error *error);

/* Once all that a haul brought is stored, notes which relays needn't be asked for it again. */
void harvest_note(const struct harvest *harvest, struct haul haul);

/* Fails with ERROR_TOO_FEW_ANSWERS, or ERROR_CANCELLED, unless enough relays answered. */
MUST_USE bool haul_check(struct haul haul, struct patience patience, struct error *error);
