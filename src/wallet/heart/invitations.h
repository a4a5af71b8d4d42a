/* The Heart's invitations. Only the home that made one has its link, and knows whom it is for. */
#pragma once

#include "wallet/heart/reading.h"
#include "wallet/text/phrase.h"

void invitation_keep(struct wallet *wallet, const struct invite *token, const char *name);

/* NULL unless this home made it. */
MUST_USE char *invitation_link(struct wallet *wallet, const struct key *invite);

/* Whom it is for, or "". */
struct phrase invitation_name(struct wallet *wallet, const struct key *invite);

/* The start of its key, and any name. */
struct phrase invitation_label(struct wallet *wallet, const struct key *invite);

/* Those that can still be used, the oldest first. */
MUST_USE struct heart_invitation *invitations_open(const struct heart *heart, size_t *count);

/* "1f3c 9a02 Ana · limit 500.00 EUR · until 23 Jan 2027". */
struct phrase invitation_line(struct wallet *wallet, const struct heart_invitation *invitation);

/* By its link; or an open one by its name or the start of its key. */
MUST_USE bool invitation_from_typed(struct key *invite, struct wallet *wallet,
                                    const struct heart *heart, const char *typed,
                                    struct error *error);
