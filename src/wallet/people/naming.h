/* Giving the home's key a public name: it is drafted, signed, and then published. */
#pragma once

#include "core/nostr/event.h"
#include "wallet/home/wallet.h"

/* What to tell the user before they sign. */
const char *naming_caution(void);

/* Adds an unsigned profile, which keeps all but the names of the one on the relays, and then a home
 * with an attestation. */
MUST_USE bool naming_draft(struct event_list *events, struct wallet *wallet, const char *name,
                           struct patience patience, struct error *error);

/* The same with a description in the place of the profile's own, unless that is NULL. */
MUST_USE bool naming_describe(struct event_list *events, struct wallet *wallet, const char *name,
                              const char *about, struct patience patience, struct error *error);

/* Publishes the signed events and reads them back, for person_recall(). It can be repeated. */
MUST_USE bool naming_publish(const struct event_list *naming, struct wallet *wallet,
                             struct patience patience, struct error *error);

/* The name in the home's invitation, while its key has no public one; or "". */
const char *naming_suggested(struct wallet *wallet);
