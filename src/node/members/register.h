/*
 * The invitations, with their names, as numbered pages on the circle's relays. They are encrypted
 * with the clearing key, so that any copy of keys/ brings them back, and signed by the proposer,
 * whom every box knows.
 */
#pragma once

#include "core/nostr/filter.h"
#include "node/home/keyset.h"
#include "node/members/invitations.h"

/* Whether an invitation is new or changed since the last page. */
bool register_is_behind(struct db *db);

/* Stores pages for those as notices, and gives the number of the newest page's notice, or 0. */
int64_t register_write(struct db *db, const struct keyset *keyset, const struct digest *circle,
                       int64_t now);

/* Asks for the first pages that this home lacks. Ask again while register_take() finds news. */
MUST_USE struct filter register_filter(struct db *db, const struct keyset *keyset,
                                       const struct digest *circle);

/* Takes in the event if it is a page that is new here. Do so before replaying blocks. */
bool register_take(struct db *db, const struct keyset *keyset, const struct digest *circle,
                   const struct event *event);

/* One row of a page. */
MUST_USE bool register_read_row(struct invitation *invitation, const cJSON *json);
