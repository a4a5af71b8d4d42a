/* Seeking events that anyone can bury under others. The office must be known. */
#pragma once

#include "reader/prove/reader.h"

/* `sift` is shown each match, unverified and perhaps again, and gives false once it has enough. */
struct search_sieve {
    bool (*sift)(void *context, const struct event *event);
    void *context;
};

/*
 * Reads each filter to its end on enough relays, paging by time where an answer may have been cut.
 * Give each the limit FILTER_RESULTS_MIN. ERROR_INCOMPLETE if a crowd hides the end, after all that
 * could be reached has been sifted.
 */
MUST_USE bool search_relays(struct reader *reader, const struct filter *filters, size_t count,
                            const struct search_sieve *sieve, struct patience patience,
                            struct error *error);
