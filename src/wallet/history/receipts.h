/* Making a receipt from this home's evidence, and checking one from elsewhere. */
#pragma once

#include "core/wire/receipt.h"
#include "wallet/home/wallet.h"
#include "wallet/text/summary.h"

/* Copies out a stored block and those that name its witnesses. Clear the lineage either way. */
MUST_USE bool lineage_recall(struct lineage *lineage, struct reader *reader, int64_t height,
                             struct error *error);

/* Appends the receipt for a payment, made or received, that has arrived and is final. */
MUST_USE bool receipt_issue(struct buf *out, struct wallet *wallet, const struct digest *note,
                            struct patience patience, struct error *error);

/* Starts as `{0}`. */
struct checked_receipt {
    struct receipt_facts facts;
    bool is_office_confirmed; /* the home has seen a final block at or above the receipt's */
    struct copies copies;     /* as the home has seen them; none if it hasn't */
};

void checked_receipt_clear(struct checked_receipt *checked);

/*
 * Checks a receipt against the pin, and then against what the wallet knows if that is its circle.
 * With a net, the wallet asks its relays first. `wallet` may be NULL.
 */
MUST_USE bool receipt_check(struct checked_receipt *checked, const struct buf *file,
                            const struct pin *pin, struct wallet *wallet, struct patience patience,
                            struct error *error);

void summary_of_receipt(struct summary *summary, const struct checked_receipt *checked);
