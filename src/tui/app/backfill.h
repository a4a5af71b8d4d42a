/* Fetching, behind all screens, what the live feed doesn't: the older history, and names. */
#pragma once

#include "tui/view/row.h"

struct backfill;

/* Starts a job for the top screen, which is to free the result with its state. */
MUST_USE struct backfill *backfill_start(void);
void backfill_free(struct backfill *backfill);

/* Says that the balance has been read again. Any thread may call it. */
void backfill_nudge(struct backfill *backfill);

struct backfill_state {
    bool is_fetching;
    size_t fetched; /* blocks, in this run */
    size_t changes; /* grows whenever it has stored something */
};

/* Of the open home. */
struct backfill_state backfill_state(void);

/* Adds its progress to a row, if it is fetching. */
void backfill_describe(struct row *row);
