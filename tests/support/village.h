/* The ledger that simulated witnesses keep: real notes and blocks, judged by the real rule book. */
#pragma once

#include "core/nostr/values.h"

struct village;

/* Its members start at 0, and their limits are low enough to be reached. */
MUST_USE struct village *village_new(size_t witnesses, uint64_t seed);
void village_free(struct village *village);
DEFINE_OWNED(village)

/* Of the newest published block. Times are unix. */
int64_t village_height(const struct village *village);
int64_t village_founded_at(const struct village *village);

/* A member signs a payment and leaves it on the relays. */
void village_pay(struct village *village, int64_t now);
bool village_has_bookable(const struct village *village, int64_t now);

struct village_block {
    struct digest digest;
    size_t author;
    int64_t at;
    bool is_valid; /* what the rule book says of it */
};

/*
 * A block on top of the published one below `height`, with the notes that wait. One that `cheats`
 * makes money from nothing. It lasts until village_forget() passes its height.
 */
const struct village_block *village_build(struct village *village, int64_t height, size_t author,
                                          int64_t now, bool cheats);

/* NULL if nobody has built it. */
const struct village_block *village_find(const struct village *village, int64_t height,
                                         const struct digest *digest);

/* Any of those built for the height, picked by `number`; or NULL. */
const struct village_block *village_pick(const struct village *village, int64_t height,
                                         size_t number);

/* Makes the block the tip, which confirms its payments. */
void village_publish(struct village *village, const struct village_block *block);

/* Nobody works below this height any more. */
void village_forget(struct village *village, int64_t height);

/* Whether every balance is what the confirmed payments add up to, and within its limit. */
bool village_books_hold(const struct village *village);
size_t village_confirmed(const struct village *village);
