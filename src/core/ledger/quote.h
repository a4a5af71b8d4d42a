/* Quotes: the rates at which a circle takes other currencies. */
#pragma once

#include "core/ledger/office.h"

enum {
    QUOTE_RATES_MAX = 256,
    QUOTE_REUSE_S = 120,        /* a node hands one out while this much is left */
    QUOTE_SOURCE_OLD_S = 432000 /* past this age of its source, the wallet warns */
};

#define RATE_OF_EURO INT64_C(1000000)

struct rate {
    struct currency currency;
    int64_t ppm; /* of the currency, for 1 EUR */
};

struct quote {
    struct digest id;
    int64_t created_at;
    int64_t source_at;
    int64_t expires;
    bool has_prev;
    struct digest prev;
    struct rate rates[QUOTE_RATES_MAX];
    size_t rate_count;
};

/* The two rates of one payment. */
struct exchange {
    int64_t from_ppm;
    int64_t to_ppm;
};

/*
 * Judges all but whether it has expired, by the receiving circle's newest office that was booked
 * by its `created_at`. Fails with ERROR_BAD_QUOTE.
 */
MUST_USE bool quote_verify(struct quote *quote, const struct event *event,
                           const struct office *office, struct error *error);

/* The unsigned event, by the office's proposer, that says all of `quote` but its id. */
MUST_USE struct event *quote_to_event(const struct quote *quote, const struct office *office);

/* False if it lacks either currency. */
MUST_USE bool quote_exchange(struct exchange *exchange, const struct quote *quote,
                             const struct currency *from, const struct currency *to);

/* What arrives when `amount` is paid. False if that is 0 or passes 15 digits. */
MUST_USE bool exchange_convert(struct amount *to_amount, struct exchange exchange,
                               struct amount amount);

/* The least that must be paid for `price` to arrive. False as above. */
MUST_USE bool exchange_cost(struct amount *cost, struct exchange exchange, struct amount price);
