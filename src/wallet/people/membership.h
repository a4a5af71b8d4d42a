/* Becoming a member of the home's circle. */
#pragma once

#include "core/wire/api.h"
#include "wallet/home/wallet.h"
#include "wallet/text/phrase.h"

struct signer;

enum membership {
    MEMBERSHIP_NONE,
    MEMBERSHIP_WAITING, /* the node has the act, and its stewards haven't admitted the key yet */
    MEMBERSHIP_PROVEN,
};

/* Proves whether the key is a member, so that a member is never asked for a passphrase. */
MUST_USE bool membership_prove(struct wallet *wallet, struct patience patience,
                               enum membership *membership, struct error *error);

/* Whether the last stored proof showed the key to be no member. It needs no network. */
bool membership_was_denied(struct wallet *wallet);

/*
 * Whether there is an act to sign: an invitation may bring even a member an older ledger's
 * balance.
 */
bool membership_needs_act(struct wallet *wallet, enum membership membership);

/*
 * The balance that joining would start with: the link's, unless the node has since named another.
 * Nothing proves it, so a debt must be shown and agreed to.
 */
struct amount membership_opening(struct wallet *wallet);

/* A sentence about an opening balance that isn't 0. */
struct phrase membership_opening_phrase(struct amount opening, const struct currency *currency);

/* What the node last said of the link's invitation, and NULL or advice on that. */
enum invitation_state membership_invitation(struct wallet *wallet);
const char *membership_invitation_advice(enum invitation_state state);

/*
 * From now on the home's requests ask to take over a lost key's account, or with NULL no longer do.
 * That fails unless the circle has a Heart, and the key is a member's.
 */
MUST_USE bool membership_set_replaced(struct wallet *wallet, const struct key *lost,
                                      struct patience patience, struct error *error);
MUST_USE bool membership_replaced(struct wallet *wallet, struct key *lost);

/* Likewise they bring the key's reference from the circle of a typed link, once that is proven. */
MUST_USE bool membership_set_reference(struct wallet *wallet, const char *typed,
                                       struct patience patience, struct error *error);

/* The unsigned act that asks to join, with the invitation's signature. The wallet must be ready. */
MUST_USE struct event *membership_act(struct wallet *wallet, struct amount opening, int64_t now);

/*
 * Hands a signed act to the node, and proves what came of it. It can be repeated. If the node names
 * another opening balance, it fails with ERROR_DECLINED, and membership_opening() gives that one.
 */
MUST_USE bool membership_send(struct wallet *wallet, const struct event *act,
                              struct patience patience, enum membership *membership,
                              struct error *error);

/* Writes, signs and sends the act, with the `opening` that was shown or a better one. */
MUST_USE bool membership_ask(struct wallet *wallet, const struct signer *signer,
                             struct amount opening, struct patience patience,
                             enum membership *membership, struct error *error);
