/*
 * The listings that the home has read. None of it needs the network; failures are the database's.
 */
#pragma once

#include "core/nostr/event.h"
#include "core/wire/listing.h"
#include "wallet/people/people.h"
#include "wallet/text/summary.h"

enum {
    REMINDED_S =
        14 * SECONDS_PER_DAY /* before a listing expires, or half its life if that is less */
};

/*
 * A listing as it is shown: a plain value. A price in another currency than its circle's is none.
 */
struct advert {
    int64_t number; /* in this home */
    struct listing listing;
    struct phrase name; /* of its author, or empty */
    bool is_mine;
    bool is_abroad; /* in a partner circle */
    bool has_cost;  /* in the home's currency, where the price is in another */
    struct amount cost;
    struct currency own_currency;
};

/* Keeps those that are authentic, of this circle and news, within the caller's transaction. */
void adverts_store(struct db *db, const struct digest *circle, const struct event_list *events);

/* Likewise heeds a deletion, if its author has a listing here. */
void adverts_delete(struct db *db, const struct event *deletion);

MUST_USE bool advert_load(struct wallet *wallet, int64_t number, struct advert *advert);

/* The number of the home's own listing with this id, even if it has expired; or 0. */
int64_t advert_find_own(struct wallet *wallet, const char *id);

/* "3.50 EUR an hour", with what that costs in the home's currency; or "". */
struct phrase advert_price(const struct advert *advert);

/* "Offer" or "Want"; the owner with a fingerprint; and the categories, with commas. */
const char *advert_type(const struct advert *advert);
struct phrase advert_owner(const struct advert *advert);
struct phrase listing_categories(const struct listing *listing);

/* Whether it is the home's own, and should be renewed soon. */
bool advert_is_expiring(const struct advert *advert, int64_t now);

/* Its title and its terms. */
void summary_of_advert(struct summary *summary, struct wallet *wallet, const struct advert *advert);

enum advert_sort {
    OFFERS_AND_WANTS,
    OFFERS_ONLY,
    WANTS_ONLY
};

struct advert_choice {
    enum advert_sort sort;
    bool with_partners;
    const struct key *author; /* or NULL for all */
};

/* The live listings of proven members, newest first, ready to be searched. Starts as `{0}`. */
struct catalogue {
    struct catalogue_item *items;
    size_t item_count;
    struct buf words;
    int64_t *found; /* their numbers, as the last search left them */
    size_t count;
};

void catalogue_clear(struct catalogue *catalogue);

/* Fills it anew. Then search it. */
void catalogue_load(struct catalogue *catalogue, struct wallet *wallet,
                    const struct advert_choice *choice);

/* Finds those that hold each typed word, in their texts or their owner's name. */
void catalogue_search(struct catalogue *catalogue, const char *typed);
