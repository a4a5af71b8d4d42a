/* All that the home can show about one entry: its block, witnesses, copies, quote and legs. */
#pragma once

#include "wallet/phrase.h"

struct particular {
    const char *label; /* translated; "" goes on from the one before */
    struct phrase value;
    bool is_warning;
};

/* Starts as `{0}`. */
struct particulars {
    struct posting posting;
    struct stored_block block;
    struct copies copies;
    size_t witnesses;
    struct particular *items;
    size_t count;
};

void particulars_clear(struct particulars *particulars);

/* Reads the home alone. `quote` is what particulars_fetch() gave, or NULL. */
MUST_USE bool particulars_read(struct particulars *particulars, struct wallet *wallet, int64_t seq,
                               const struct event *quote, struct error *error);

/* Asks the relays for copies that are lacking, and gives the entry's quote if it has one. */
MUST_USE struct event *particulars_fetch(struct wallet *wallet, int64_t seq,
                                         struct patience patience);
