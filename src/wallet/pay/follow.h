/* Sending stored notes, and gathering the evidence of what became of them. All can be repeated. */
#pragma once

#include "wallet/pay/payment.h"

/* Told of each change of status or reason, on the caller's thread. */
struct payment_progress {
    void (*report)(void *context, const struct payment *payment);
    void *context;
};

/*
 * Sends the note and updates `payment` until it has ended or the patience is over; sooner if the
 * node said no and the note outlives the patience. It cannot fail: trouble is the `reason` of a
 * payment that stays open. If another copy of the wallet has paid its token, `payment` becomes that
 * one; or with other details it is refused for ERROR_TOKEN_REUSED. `progress` may be NULL.
 */
void payment_follow(struct wallet *wallet, struct payment *payment,
                    const struct payment_progress *progress, struct patience patience);

/* One round of the same, which waits for no change. */
void payment_move_on(struct wallet *wallet, struct payment *payment, struct patience patience);

/* One round for each open payment. `still_open` may be NULL. It fails only if the home does. */
MUST_USE bool payments_move_on(struct wallet *wallet, struct patience patience, size_t *still_open,
                               struct error *error);

/* Whether more rounds can't help a payment that is open for this reason. */
bool trouble_is_grave(enum error_code code);
