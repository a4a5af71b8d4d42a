/* The user's own names for people, which stay in the home. Letter case makes no difference. */
#pragma once

#include "wallet/people/people.h"

/*
 * Saves the receiver of `to`, a key or a link, under a name that no other contact has. A key has
 * one name, so saving it again renames it and accepts any change of its attested name.
 */
MUST_USE bool contacts_add(struct wallet *wallet, const char *name, const struct link *to,
                           struct error *error);

MUST_USE bool contacts_remove(struct wallet *wallet, const char *name, struct error *error);

/* Gives the contact's link. ERROR_BAD_KEY, with advice, if there is no contact of that name. */
MUST_USE bool contacts_address(struct wallet *wallet, const char *name, struct link *to,
                               struct error *error);

/* Fills an empty list with them all, by name. */
void contacts_list(struct wallet *wallet, struct person_list *list);
