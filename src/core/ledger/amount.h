/* Money in minor units, and its form on the wire. */
#pragma once

#include "base/buf.h"

#define AMOUNT_MAX INT64_C(999999999999999)

/* Within AMOUNT_MAX either side of 0. */
struct amount {
    int64_t minor;
};

/* Three to eight capital letters. */
struct currency {
    char code[9];
};

/* Returned by value, and lasts until the end of the statement. */
struct amount_text {
    char text[64];
};

/* `text` may be NULL, which fails. Only a balance may be below 0. */
MUST_USE bool amount_from_wire(struct amount *amount, const char *text);
MUST_USE bool balance_from_wire(struct amount *balance, const char *text);
struct amount_text amount_wire(struct amount amount);

/* Writes a string of minor units, as json_put_text() would. */
void json_put_amount(struct buf *out, const char *key, struct amount amount);

/* False if the result would pass 15 digits. */
MUST_USE bool amount_add(struct amount *sum, struct amount a, struct amount b);
MUST_USE bool amount_subtract(struct amount *difference, struct amount a, struct amount b);
struct amount amount_negated(struct amount amount);

MUST_USE bool currency_parse(struct currency *currency, const char *text);
bool currency_equal(const struct currency *a, const struct currency *b);
