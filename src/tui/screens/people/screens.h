/* The screens for members and contacts. */
#pragma once

#include "core/ledger/link.h"
#include "keys/signer.h"
#include "tui/view/view.h"
#include "wallet/people/membership.h"

/* The list of contacts. */
void contacts_open(void);

/*
 * Asking to become a member. Takes over a key that was just made, to spare typing the passphrase a
 * third time; or NULL.
 */
void join_open(struct signer *signer);
/* Welcomes a member, or gives the code by which the stewards admit them. */
void join_show_result(enum membership membership);

/* Publishing the name that members find the home's key by. */
void name_open(void);

/* One person: to pay, to save under a name, or to look up in the history. The link's receiver. */
void person_open(const struct link *link);
/* Searches the members, and opens the one that is chosen. */
void find_open(void);

/* What the home knows of someone, for a second column. */
void person_describe(struct view *view, const struct digest *circle, const struct key *key);
