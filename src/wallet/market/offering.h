/* The home's own listings: each change is drafted, signed here or on a box, and then published. */
#pragma once

#include "core/wire/listing.h"
#include "wallet/home/wallet.h"

/* As typed. NULL keeps what the listing has, and an empty text takes it away. */
struct offering_terms {
    const char *title;
    const char *text;
    const char *price;
    const char *per;
    const char *place;
    const char *categories; /* with commas between them */
    const char *life;       /* from now, as "90d"; an empty one is the usual life */
};

/* Starts a new one, after proving that the home's key is a member. */
MUST_USE bool offering_begin(struct listing *listing, struct wallet *wallet, bool is_want,
                             struct patience patience, struct error *error);

/* The same from the newest version of one that is there. */
MUST_USE bool offering_recall(struct listing *listing, struct wallet *wallet, const char *id,
                              struct patience patience, struct error *error);

/* Applies the terms, and gives the unsigned event. */
MUST_USE struct event *offering_draft(struct listing *listing, struct wallet *wallet,
                                      const struct offering_terms *terms, struct error *error);

/* Publishes a signed listing or deletion, and keeps it. It can be repeated. */
MUST_USE bool offering_publish(struct wallet *wallet, const struct event *event,
                               struct patience patience, struct error *error);
