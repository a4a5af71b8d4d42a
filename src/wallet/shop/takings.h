/* What the till has taken on one of the circle's days, in final blocks alone. */
#pragma once

#include "wallet/shop/requests.h"

/* Starts as `{0}`. */
struct takings {
    struct day day;
    struct numbers payments; /* the entries that paid this till's sales, newest first */
    size_t sales;            /* that they paid */
    struct amount total;
    struct amount refunded; /* of those payments */
    struct amount lacking;  /* from sales that are short */
    struct amount other;    /* that came in besides */
};

void takings_clear(struct takings *takings);

/* Reads the home alone, for the day that holds `now`. */
void takings_read(struct takings *takings, struct wallet *wallet, const struct calendar *calendar,
                  int64_t now);

/* Reads a price, or a basket such as "2x1.20+3.50". */
MUST_USE bool takings_add_up(struct amount *price, const char *typed,
                             const struct currency *currency, struct error *error);

/* "PAID 3.50 · Ana" or "SHORT 0.50"; "" while nothing final has come. */
struct phrase takings_verdict(const struct payment_request *sale, const char *payer,
                              const struct currency *currency);
