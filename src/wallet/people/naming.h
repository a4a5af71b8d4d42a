/* Giving the home's key a public name: preparing, signing and publishing are steps of their own. */
#pragma once

#include "wallet/home/wallet.h"

struct signer;

/* Starts as `{0}`. */
struct naming {
    struct event *profile; /* kind 0 */
    struct event *home;    /* kind 30916, with a witness's attestation */
};

void naming_clear(struct naming *naming);

/* What to tell the user before they sign. */
const char *naming_caution(void);

/* Writes both unsigned events. The profile keeps all but the names of the one on the relays. */
MUST_USE bool naming_prepare(struct naming *naming, struct wallet *wallet, const char *name,
                             struct patience patience, struct error *error);

void naming_sign(struct naming *naming, const struct signer *signer);

/* Publishes the signed events and reads them back, for person_recall(). It can be repeated. */
MUST_USE bool naming_publish(const struct naming *naming, struct wallet *wallet,
                             struct patience patience, struct error *error);
