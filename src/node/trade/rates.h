/* The exchange rates that quotes are made from, and keeping them fresh. */
#pragma once

#include "core/ledger/quote.h"
#include "node/home/setup.h"

enum {
    RATES_AGE_MAX_DAYS = 7
};

/* Rates are held in a quote of which only `source_at`, `rates` and `rate_count` are used. */

bool rates_come_by_url(const char *source);

/* Reads the ECB's XML from a file or an https: URL. */
MUST_USE bool rates_fetch(struct quote *rates, const char *source, const struct node_setup *setup,
                          struct cancel *cancel, struct error *error);

/* Keeps them in the place of the last. */
MUST_USE bool rates_store(struct db *db, const struct quote *rates, struct error *error);

/* `rate_count` is 0 if there never were any. */
void rates_recall(struct db *db, struct quote *rates);

/* Whether there are any, neither too old nor of a day to come. A practice circle's never age. */
bool rates_may_be_quoted(const struct quote *rates, const struct office *office, int64_t now);

/* The day on which they were published. */
struct day rates_day(const struct quote *rates);

/* Takes the desk, and fetches its rates now and then until it stops. A failure keeps the last. */
void *rates_run(void *argument);
