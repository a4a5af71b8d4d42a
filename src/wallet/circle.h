/* The home's circle: pinning it, joining it, and passing it on. */
#pragma once

#include "wallet/wallet.h"

struct signer;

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

enum membership {
    MEMBERSHIP_NONE,
    MEMBERSHIP_WAITING, /* the node has the act, and its stewards haven't admitted the key yet */
    MEMBERSHIP_PROVEN,
};

/* Proves whether the key is a member, so that a member is never asked for a passphrase. */
MUST_USE bool circle_membership(struct wallet *wallet, struct patience patience,
                                enum membership *membership, struct error *error);

/* An invitation may bring a balance from an older ledger, so even a member should hand it in. */
bool circle_has_unused_invitation(struct wallet *wallet);

/* The unsigned act that asks to join. The wallet must be ready. */
MUST_USE struct event *circle_join_act(const struct wallet *wallet, int64_t now);

/* Hands a signed act to the node, and proves what came of it. It can be repeated. */
MUST_USE bool circle_send_join(struct wallet *wallet, const struct event *act,
                               struct patience patience, enum membership *membership,
                               struct error *error);

/* Writes, signs and sends the act. */
MUST_USE bool circle_join(struct wallet *wallet, const struct signer *signer,
                          struct patience patience, enum membership *membership,
                          struct error *error);
