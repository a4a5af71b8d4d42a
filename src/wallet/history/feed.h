/* The live feed: the balance whenever it is read again, and final entries once each, in order. */
#pragma once

#include "wallet/history/posting.h"

struct feed;

/* In place of an entry's number: only what isn't final yet when the balance is first proven. */
#define FEED_FROM_NOW INT64_C(-1)

/* Starts with the entries numbered above `after`. It uses the wallet, and so its thread. */
MUST_USE struct feed *feed_new(struct wallet *wallet, int64_t after, struct error *error);
void feed_free(struct feed *feed);
DEFINE_OWNED(feed)

struct feed_news {
    enum {
        NEWS_STATE, /* after each reading or late answer, and before the entries that it brought */
        NEWS_ENTRY,
    } type;
    struct balance balance; /* the newest, with either type */
    relay_set live;         /* of wallet_office()'s relays, likewise */
    struct posting posting; /* of NEWS_ENTRY */
};

/*
 * Waits for the next news. False when the patience is over, after which it can be called again
 * and loses nothing. Trouble, a fork too, is news: see the balance's status.
 */
MUST_USE bool feed_next(struct feed *feed, struct patience patience, struct feed_news *news);

/* Makes the next call read the balance at once. */
void feed_refresh(struct feed *feed);
