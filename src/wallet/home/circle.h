/* The home's circle: pinning it, and passing it on. */
#pragma once

#include "wallet/home/wallet.h"

/* Reads a pasted link. Local relays without `allow_local` fail with advice to give it. */
MUST_USE bool circle_parse_link(struct link *link, const char *text, bool allow_local,
                                struct error *error);

/* Verifies a circle, storing nothing in any home. The caller frees the office. */
MUST_USE struct office *circle_preview(struct net *net, const struct link *link, bool allow_local,
                                       struct patience patience, struct error *error);

/*
 * Verifies the circle and pins it; offline, it pins the link alone. The same circle again only
 * brings new hints. Needs HOME_CREATE, and reloads the wallet.
 */
MUST_USE bool circle_add(struct wallet *wallet, const struct link *link, bool allow_local,
                         struct patience patience, struct error *error);

/* The link to pass on: with today's relays, and no invitation. The home must have a circle. */
struct link circle_link(struct wallet *wallet);

/* The same as the link that others pay this home's key by. */
MUST_USE bool circle_address(struct wallet *wallet, struct link *link, struct error *error);
