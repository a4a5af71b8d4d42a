/* All that the home can show about one entry: its block, witnesses, copies, quote and legs. */
#pragma once

#include "wallet/history/posting.h"

struct entry_detail {
    const char *label; /* translated; "" goes on from the one before */
    struct phrase value;
    bool is_warning;
};

/* Starts as `{0}`. */
struct entry_details {
    struct posting posting;
    struct stored_block block;
    struct copies copies;
    size_t witnesses;
    struct entry_detail *items;
    size_t count;
};

void entry_details_clear(struct entry_details *details);

/* Reads the home alone. `quote` is what entry_details_fetch() gave, or NULL. */
MUST_USE bool entry_details_read(struct entry_details *details, struct wallet *wallet, int64_t seq,
                                 const struct event *quote, struct error *error);

/* Asks the relays for copies that are lacking, and gives the entry's quote if it has one. */
MUST_USE struct event *entry_details_fetch(struct wallet *wallet, int64_t seq,
                                           struct patience patience);
