/* The exchange rates that quotes are made from, and keeping them fresh. */
#pragma once

#include "core/ledger/quote.h"
#include "node/serve/node.h"

/* Rates are held in a quote of which only `source_at`, `rates` and `rate_count` are used. */

bool rates_come_by_url(const char *source);

/* Reads the ECB's XML from a file or an https: URL. */
MUST_USE bool rates_fetch(struct quote *rates, const char *source, const struct node_setup *setup,
                          struct cancel *cancel, struct error *error);

/* Keeps them in the place of the last. */
MUST_USE bool rates_store(struct db *db, const struct quote *rates, struct error *error);

/* `rate_count` is 0 if there never were any. */
void rates_recall(struct db *db, struct quote *rates);

/* The day on which they were published. */
struct day rates_day(const struct quote *rates);

/* Takes the node, and fetches its rates now and then until it stops. A failure keeps the last. */
void *rates_run(void *argument);
