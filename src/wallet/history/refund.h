/*
 * Paying back what was received. A note's first, second and further refunds have salts that follow
 * from its id, and a circle books each salt once. So the ledger shows every copy of the wallet what
 * has been refunded, and of two that refund at the same moment only one is booked.
 */
#pragma once

#include "wallet/history/posting.h"
#include "wallet/pay/order.h"

/* What the stored ledger and this home's payments say of a note's refunds. */
struct refunds {
    struct amount paid;      /* in the home's currency */
    struct amount delivered; /* in the payer's */
    int64_t height;          /* of the last one, or 0 */
    size_t next;             /* the turn of the next one, from 1 */
    bool is_pending;         /* a note has been signed for that turn, and may yet be booked */
};

struct refunds refunds_recall(struct wallet *wallet, const struct digest *note);

/* The height that books a note's refund with this turn, whose own note is `id`; or 0. */
int64_t refund_booking(struct wallet *wallet, const struct digest *note, size_t turn,
                       struct digest *id);

/* Whether the entry is a payment to the home's key. */
bool refund_is_possible(const struct posting *posting);

struct refund_wish {
    struct digest note;
    const char *amount; /* as typed, in the payer's currency; NULL for all that is left */
    const char *link;   /* of the payer's circle, if the home doesn't know it; or NULL */
    bool again;         /* even if it repeats the last refund */
};

/* Reads the ledger, and fills an empty order that stays within the note, or ERROR_OVER_REFUND. */
MUST_USE bool refund_order(struct order *order, struct wallet *wallet,
                           const struct refund_wish *wish, struct patience patience,
                           struct error *error);
