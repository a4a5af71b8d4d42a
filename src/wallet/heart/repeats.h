/* Keeping an act from being done twice: by the home's record of its acts, and by the ledger. */
#pragma once

#include "wallet/heart/forms.h"

/* Stores a signed act, with any title after it. It can be repeated. */
void repeats_record(struct wallet *wallet, const struct event_list *events);

/* The user is about to be told that it is booked. */
void repeats_note_booked(struct wallet *wallet, const struct digest *act);

/* Has the node end any like payment whose time is over, and then reads `heart` again. */
MUST_USE bool repeats_settle(const struct intent *intent, struct wallet *wallet,
                             struct heart *heart, struct patience patience, struct error *error);

/*
 * By what is stored. Adds to `earlier` the act that is to be followed in the intent's place, if
 * there is one. Fails with ERROR_TOKEN_REUSED or ERROR_REPEAT.
 */
MUST_USE bool repeats_check(struct event_list *earlier, const struct intent *intent,
                            struct wallet *wallet, const struct heart *heart, struct error *error);

/* Whether no block has booked it, and none can any more. It can't tell of a leaving. */
bool act_is_dead(const struct act *act, const struct heart *heart);
