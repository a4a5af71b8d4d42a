/* Trying whether a relay can hold a ledger. */
#pragma once

#include "keys/signer.h"
#include "net/client/net.h"

struct relay_probe {
    struct mailbox *mailbox;
    const struct url *relay;
    struct cancel *cancel;
};

/* Asks a small question. It writes nothing. `round_trip_ms` may be NULL. */
MUST_USE enum fault probe_reach(const struct relay_probe *probe, int64_t *round_trip_ms);

enum fitness {
    RELAY_UNFIT,    /* wallets or the node would fail on it */
    RELAY_DOUBTFUL, /* it works today, or wouldn't be tried */
    RELAY_FIT,
};

/*
 * Tries the rules of a relay that can be reached, with a burst of questions and ephemeral events,
 * and one small event that it may keep. Unless it is fit, `why` has the reason and the next step.
 */
MUST_USE enum fitness probe_rules(const struct relay_probe *probe, const struct signer *signer,
                                  struct error *why);

/* Both, for a relay that is to be listed: false if it can't be reached, or is unfit. */
MUST_USE bool probe_candidate(const struct relay_probe *probe, const struct signer *signer,
                              struct error *error);
