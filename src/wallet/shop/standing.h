/*
 * Standing orders. Each period is paid with a token of its own, made of the order's name, its
 * receiver and the period. So the ledger tells every copy of the wallet what has been paid.
 */
#pragma once

#include "wallet/history/period.h"
#include "wallet/pay/order.h"

enum {
    STANDING_NAME_SIZE = 64,
    STANDING_ORDERS_MAX = 1000,
    STANDING_BACK_DAYS_MAX = 366,
};

/* A plain value, as it stood when it was read. */
struct standing_order {
    char name[STANDING_NAME_SIZE];
    struct link to;
    struct amount price;
    struct currency currency; /* the receiver's */
    struct amount max;        /* or 0 */
    bool is_weekly;
    struct period days; /* it has a first */
    int64_t turn;       /* the first that is neither paid nor skipped, from 0 */
    size_t attempt;     /* at that turn, from 1: money that was returned has used its token */
};

struct standing_list {
    struct standing_order *items;
    size_t count;
};

void standing_list_clear(struct standing_list *list);

/* Replaces what the list holds with them all, by name. It reads the home alone. */
void standing_read(struct standing_list *list, struct wallet *wallet);
MUST_USE bool standing_find(struct standing_order *order, struct wallet *wallet, const char *name,
                            struct error *error);

/* What was typed. The last three may be NULL: monthly, from today, and for ever. */
struct standing_terms {
    const char *name;
    const char *every;
    const char *first;
    const char *last;
};

/* Stores one that pays what `payment` does, which has its receiver, price and perhaps `max`. */
MUST_USE bool standing_add(struct wallet *wallet, const struct standing_terms *terms,
                           const struct order *payment, const struct currency *currency,
                           struct error *error);
MUST_USE bool standing_remove(struct wallet *wallet, const struct standing_order *order,
                              struct error *error);

/* Leaves its next turn unpaid for good, in this home. */
MUST_USE bool standing_skip(struct wallet *wallet, struct standing_order *order,
                            struct error *error);

/* Of its next turn. A month that lacks the first day's number has its last day in its place. */
struct day standing_day(const struct standing_order *order);
bool standing_has_ended(const struct standing_order *order);
bool standing_is_due(const struct standing_order *order, struct day today);
struct order standing_payment(const struct standing_order *order);

/* Moves on to the turn after it, and further past those that the stored ledger has paid. */
void standing_advance(struct standing_order *order, struct wallet *wallet);

/* How many have a turn that is due. */
size_t standing_count_due(struct wallet *wallet);

/* "450.00 EUR a month"; and "due since 2026-12-01", "next on 2027-01-01" or "ended". */
struct phrase standing_terms_phrase(const struct standing_order *order);
struct phrase standing_state_phrase(const struct standing_order *order, struct day today);
