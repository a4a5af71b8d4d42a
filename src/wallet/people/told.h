/* What people have told each other about payments. It needs no network. */
#pragma once

#include "wallet/people/people.h"

/* In SQL, of an entry `e`: on one line, what the signer of its note said it was for; or NULL. */
#define PAYMENT_MESSAGE_OF_E                                                                 \
    "(SELECT replace(l.text, char(10), ' ') FROM letters l WHERE l.note = e.note AND EXISTS" \
    " (SELECT 1 FROM bookings b WHERE b.note = l.note AND b.payer = l.author) ORDER BY l.at)"

/* False unless the request was sent to someone as a bill. */
MUST_USE bool billed_to(struct wallet *wallet, const struct ref *ref, struct person *person);
