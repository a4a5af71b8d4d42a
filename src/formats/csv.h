/* Writing CSV (RFC 4180) that a spreadsheet opens without running anything. */
#pragma once

#include "base/buf.h"
#include "core/ledger/amount.h"

/* `{0}` is an empty one. */
struct csv {
    struct buf text;
    size_t cells; /* in the row so far */
};

void csv_clear(struct csv *csv);

/* Makes the text safe, and puts an apostrophe before what could be a formula. NULL is empty. */
void csv_put_text(struct csv *csv, const char *text);
void csv_put_int(struct csv *csv, int64_t value);
void csv_put_amount(struct csv *csv, struct amount amount); /* in whole units */
void csv_end_row(struct csv *csv);
