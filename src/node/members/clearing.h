/*
 * Old balances of members whose wallet signed no `opening`. Nobody is debited unasked: a clearing
 * member pays those in credit once they have joined, and those in debt pay it before anyone else.
 */
#pragma once

#include "node/errands/desk.h"

/* Whether there is a clearing member, and whether they pay or get this payment. */
bool clearing_exists(struct db *db);
bool clearing_is_party(struct db *db, const struct note *note);

/* Counts a booked payment towards an old balance, if it is to or from the clearing member. */
void clearing_enter(struct db *db, const struct note *note);

/* Whether part of the member's old balance has yet to come over. */
bool clearing_is_unsettled(struct db *db, const struct key *member);

/* Why old balances bar this new note, or ERROR_NONE. */
enum error_code clearing_fault(struct db *db, const struct note *note);

/* Pays whoever has joined and is still owed. False if a payment was refused. */
bool clearing_pay_out(struct desk *desk, const struct signer *clearing, struct db *db);
