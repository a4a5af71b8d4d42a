/* Fetching members' attested names into the home, where people.h finds them. */
#pragma once

#include "core/wire/home_record.h"
#include "reader/prove/relays.h"
#include "wallet/home/wallet.h"

/* Whether the text may be a name. Any other is kept from the relays: it may be a pasted secret. */
bool members_can_search(const char *typed);

/*
 * Seeks those of any circle who have the typed words; with none, whoever has a name. It finds all,
 * or enough to fill a list, or else gives ERROR_INCOMPLETE and keeps those that it did find.
 */
MUST_USE bool members_search(struct wallet *wallet, const struct link *circle, const char *typed,
                             struct patience patience, struct error *error);

/*
 * Before a payment: asks again what the receiver is called, and who else is called so. It waits
 * only briefly and can't fail, since a name decides nothing.
 */
void members_check(struct wallet *wallet, const struct link *to, struct patience patience);

/* The same for the home's own key. */
void members_check_own(struct wallet *wallet, struct patience patience);

/* Asks for the names in the entries above this number: all that are new, and the latest again. */
MUST_USE bool members_update(struct wallet *wallet, int64_t after, struct patience patience,
                             struct error *error);

/* Asks again for the names of the contacts in the home's circle. */
MUST_USE bool members_update_contacts(struct wallet *wallet, struct patience patience,
                                      struct error *error);

/*
 * Adds the profiles and home records of at most QUERY_VALUES_MAX keys, and the circle's signpost.
 * The office must be known.
 */
MUST_USE bool members_fetch_events(struct reader *reader, const struct key *keys, size_t count,
                                   struct patience patience, struct event_list *events,
                                   struct error *error);

/* The key's profile or home record that counts, among those events; or NULL. */
const struct event *members_newest(struct reader *reader, const struct event_list *events,
                                   const struct key *key, enum kind kind);

/* Whether a home record is of this circle, and attested by a witness of now or of its join. */
bool members_vouched_for(struct reader *reader, const struct home_record *home);

/* Asks for the names of any number of keys, and keeps them. The office must be known. */
MUST_USE bool members_fetch(struct wallet *wallet, struct reader *reader, const struct key *keys,
                            size_t count, struct patience patience, struct error *error);

/* Keeps what those events say of these keys. */
MUST_USE bool members_store(struct wallet *wallet, struct reader *reader, const struct key *keys,
                            size_t count, const struct event_list *events, struct error *error);
