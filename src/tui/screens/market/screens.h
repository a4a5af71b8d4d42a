/* The screens for listings, messages and bills. */
#pragma once

#include "tui/view/view.h"
#include "wallet/market/adverts.h"

/* Browsing and searching the listings. */
void market_open(void);

/* One listing, by its number in the home. */
void advert_open(int64_t number);

/* Its terms and its text, with what the home has proven of its owner. */
void advert_describe(struct view *view, const struct advert *advert);

/* The same as a row of a table. `width` is view_width(). */
void advert_describe_row(struct row *row, const struct advert *advert, size_t width);

enum listing_change {
    CHANGE_OFFER,
    CHANGE_WANT,
    CHANGE_EDIT,
    CHANGE_RENEW,
    CHANGE_REMOVE
};

/* Signs the change, or prepares it for a signing box. `advert` is NULL for a new listing. */
void listing_form_open(enum listing_change change, const struct advert *advert);

/* Those with whom there are messages. */
void messages_open(void);

/* The messages with the link's receiver, and writing to them. `draft` may be NULL. */
void conversation_open(const struct link *with, const char *draft);

/* Billing each row of a spreadsheet. */
void billing_open(void);
