/* An offer or a want, as NIP-99 writes it, and its deletion by NIP-09. */
#pragma once

#include "core/ledger/amount.h"
#include "core/nostr/event.h"

/* With their NULs. What others wrote is cut to these. */
enum {
    LISTING_ID_SIZE = 129,
    LISTING_TITLE_SIZE = 201,
    LISTING_TEXT_SIZE = 4001,
    LISTING_PLACE_SIZE = 101,
    CATEGORY_SIZE = 41,
    CATEGORIES_MAX = 8,
    LISTING_LIFE_S = 180 * 86400
};

/* What a price is for. The values are stored. */
enum price_unit {
    PER_ITEM,
    PER_HOUR,
    PER_DAY,
    PER_WEEK,
    PER_MONTH,
    PRICE_UNIT_COUNT
};

/* As the wire spells it, and NULL for PER_ITEM, which any other name is read as. */
const char *price_unit_name(enum price_unit unit);
enum price_unit price_unit_from_name(const char *name);

/* A plain value, whose texts are safe to show. Only `text` has line breaks. */
struct listing {
    struct key author;
    struct digest circle;
    char id[LISTING_ID_SIZE];
    bool is_want;
    bool is_sold;
    char title[LISTING_TITLE_SIZE];
    char text[LISTING_TEXT_SIZE];
    char place[LISTING_PLACE_SIZE];
    char categories[CATEGORIES_MAX][CATEGORY_SIZE];
    size_t category_count;
    bool has_price;
    struct amount price;
    struct currency currency;
    enum price_unit per;
    int64_t published_at;
    int64_t created_at; /* of this version */
    int64_t expires;
};

/* Judges the form, but neither the id nor the signature. */
MUST_USE bool listing_from_event(struct listing *listing, const struct event *event);
MUST_USE struct event *listing_to_event(const struct listing *listing);

/* The same in place of `old`, which may be NULL, with all that other clients put in its tags. */
MUST_USE struct event *listing_replacing(const struct listing *listing, const struct event *old);

/* The unsigned deletion of each version up to `now`. */
MUST_USE struct event *listing_deletion(const struct key *author, const char *id, int64_t now);

/* The id of the author's listing that a deletion's tag names, or NULL. */
const char *listing_named_by(const struct tag *tag, const struct key *author);
