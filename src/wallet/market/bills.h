/* Bills: requests for payment that travel as messages. */
#pragma once

#include "wallet/market/letters.h"
#include "wallet/pay/order.h"
#include "wallet/shop/requests.h"

struct signer;

enum {
    BILL_ID_MIN = 8 /* characters of its message's id */
};

/* Of one that this home has received, as the stored ledger and its payments have it. */
enum bill_status {
    BILL_OPEN,
    BILL_PAYING,
    BILL_PAID,
    BILL_EXPIRED
};

/* The status as JSON spells it. */
const char *bill_status_name(enum bill_status status);

/* A plain value. */
struct bill {
    struct digest id; /* of its message */
    struct link link;
    struct currency currency; /* empty if the home doesn't know the link's circle */
    bool is_mine;             /* the home's own key sent it */
    bool pays_another;        /* than its sender */
    enum bill_status status;
    int64_t at;
    struct amount paid;        /* of what this message asks for */
    struct amount paid_before; /* for its ref, before it was written */
    size_t turn;               /* of the token for what is left, from 1 */
};

/* False unless the message holds a request for an amount. It needs no network. */
MUST_USE bool bill_of(struct bill *bill, struct wallet *wallet, const struct kept_letter *kept);

/* "Bill for 12.00 EUR · Open". */
struct phrase bill_phrase(const struct bill *bill, struct wallet *wallet);

/* The warning if it pays anyone but its sender, or "". */
struct phrase bill_warning(const struct bill *bill, struct wallet *wallet);

/* A copy of a message's text without its request's link. */
MUST_USE char *bill_words(const struct kept_letter *kept);

/* Fills an empty list with the welcome messages that bill this home, oldest first. */
void bills_list(struct wallet *wallet, struct numbers *list);

/* A bill that was received, by the start of its message's id. */
MUST_USE bool bill_find(struct bill *bill, struct wallet *wallet, const char *typed,
                        struct error *error);

/* If there are bills, reads the ledger for what has become of them. */
void bills_catch_up(struct wallet *wallet, struct patience patience);

/*
 * Fills an empty order for what is left. Its token lets no copy of the wallet pay the bill twice.
 */
MUST_USE bool bill_order(struct order *order, const struct bill *bill, struct wallet *wallet,
                         struct error *error);

/* A bill that is yet to be sent. */
struct billing {
    struct link to;
    struct request_terms terms;
    struct payment_request request; /* once it is written */
    struct digest id;
    bool is_row;
    struct digest mark; /* the same whenever that row is read for that round */
    bool is_repeat;     /* it was written before, and `request` and `id` are from then */
};

MUST_USE bool billing_set_terms(struct billing *billing, struct wallet *wallet, const char *amount,
                                const char *memo, struct error *error);

/* Its amount, its receiver and its memo. */
struct phrase billing_phrase(const struct billing *billing, struct wallet *wallet);

/* Starts as `{0}`. */
struct billings {
    struct billing *items;
    size_t count;
};

void billings_clear(struct billings *billings);

/* Says how many were billed before, or is "". */
struct phrase billings_repeats(const struct billings *billings);

/*
 * Fills it with one for each row of a spreadsheet with to, amount and memo. A row is billed once in
 * each `round`. That and `encoding` may be NULL.
 */
MUST_USE bool billings_read(struct billings *billings, struct wallet *wallet, const char *path,
                            const char *encoding, const char *round, struct error *error);

/* Stores the new ones' requests and seals their messages, all or none. Then see post_send(). */
MUST_USE bool billings_write(struct billing *billings, size_t count, struct wallet *wallet,
                             const struct signer *signer, struct error *error);
