/* Making a receipt from this home's evidence, and checking one from elsewhere. */
#pragma once

#include "core/receipt.h"
#include "wallet/wallet.h"

/* Appends the receipt for a payment, made or received, that has arrived and is final. */
MUST_USE bool voucher_write(struct buf *out, struct wallet *wallet, const struct digest *note,
                            struct patience patience, struct error *error);

/* Starts as `{0}`. */
struct voucher {
    struct receipt_facts facts;
    bool is_office_confirmed; /* the home has seen a final block at or above the receipt's */
    struct copies copies;     /* as the home has seen them; none if it hasn't */
};

void voucher_clear(struct voucher *voucher);

/*
 * Checks a receipt against the pin, and then against what the wallet knows if that is its circle.
 * With a net, the wallet asks its relays first. `wallet` may be NULL.
 */
MUST_USE bool voucher_check(struct voucher *voucher, const struct buf *file, const struct pin *pin,
                            struct wallet *wallet, struct patience patience, struct error *error);
