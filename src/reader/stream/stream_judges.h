/* Threads that judge pages, one for each core. */
#pragma once

#include "reader/stream/stream_page.h"

enum {
    /* Together they are the 200 blocks that may be outstanding. */
    PAGES_AT_ONCE = 8
};

struct judges;

MUST_USE struct judges *judges_new(void);

/* Waits for the pages that are being judged, and leaves the rest. */
void judges_free(struct judges *judges);

/* The page is theirs until judges_await() is true. They hold at most PAGES_AT_ONCE. */
void judges_submit(struct judges *judges, struct stream_page *page);

/* Whether the page has been judged. It waits for that, but for a few milliseconds at most. */
MUST_USE bool judges_await(struct judges *judges, const struct stream_page *page);
