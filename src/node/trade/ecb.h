/* The European Central Bank's XML of reference rates. */
#pragma once

#include "core/ledger/quote.h"

enum {
    ECB_SIZE_MAX = 16 << 20
};

/*
 * Sets `source_at`, `rates` and `rate_count`. Of a file with several days it takes the newest.
 * Made-up rates may give their day as "today".
 */
MUST_USE bool ecb_parse(struct quote *rates, const char *xml, size_t length, struct error *error);
