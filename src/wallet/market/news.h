/* What the market has for the home screen. It is quick, and needs no network. */
#pragma once

#include "wallet/market/adverts.h"

struct market_news {
    size_t unread;     /* messages that were opened, and aren't strangers' */
    size_t sealed;     /* wraps that wait for the key */
    size_t open_bills; /* to pay, among the latest 100 */
    size_t expiring;   /* of the home's own listings */
};

struct market_news market_news(struct wallet *wallet);

/* A short line for each of those that isn't 0. */
struct phrases market_news_phrases(struct market_news news);

/* Fills `adverts` with the newest of other members in the home's circle, and gives their number. */
size_t market_newest(struct wallet *wallet, struct advert *adverts, size_t most);
