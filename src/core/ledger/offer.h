/* A key's offer to serve as a witness, which no block books, and how an act names a witness. */
#pragma once

#include "core/nostr/draft.h"
#include "core/nostr/filter.h"
#include "core/nostr/url.h"

enum {
    ACT_OPERATOR_SIZE = 128
};

struct seat {
    struct key key;
    char operator_name[ACT_OPERATOR_SIZE]; /* others' text */
    char api[URL_SIZE];                    /* well-formed, or empty */

    /* Of the offer that says just this. A witness in office needs none, and then it is 0. */
    int64_t offered_at;
    struct signature signature;
};

/* The unsigned offer, dated `offered_at`. It is well-formed only if offer_from_event() takes it. */
MUST_USE struct event *offer_to_event(const struct seat *seat, const struct digest *circle);

/* Judges the form, the id and the signature. Of one key's, the newest counts. */
MUST_USE bool offer_from_event(struct seat *seat, const struct event *event,
                               const struct digest *circle);

/* Whether the seat's key has signed that offer. */
bool offer_holds(const struct seat *seat, const struct digest *circle);

/* The offers to this circle, for the caller to clear. Anyone can make one. */
MUST_USE struct filter query_offers(const struct digest *circle, size_t limit);

MUST_USE bool seat_from_tag(struct seat *seat, const struct tag *tag);
void seat_to_tag(struct draft *draft, const struct seat *seat);
