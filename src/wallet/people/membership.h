/* Becoming a member of the home's circle. */
#pragma once

#include "wallet/home/wallet.h"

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

/* The unsigned act that asks to join. The wallet must be ready. */
MUST_USE struct event *membership_act(const struct wallet *wallet, int64_t now);

/* Hands a signed act to the node, and proves what came of it. It can be repeated. */
MUST_USE bool membership_send(struct wallet *wallet, const struct event *act,
                              struct patience patience, enum membership *membership,
                              struct error *error);

/* Writes, signs and sends the act. */
MUST_USE bool membership_ask(struct wallet *wallet, const struct signer *signer,
                             struct patience patience, enum membership *membership,
                             struct error *error);
