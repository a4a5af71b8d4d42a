/* Trying whether a relay can hold a ledger. */
#pragma once

#include "keys/signer.h"
#include "net/client/net.h"

struct relay_probe {
    struct mailbox *mailbox;
    const struct url *relay;
    struct cancel *cancel;
};

/* Asks a question as large as wallets do. It writes nothing. `round_trip_ms` may be NULL. */
MUST_USE enum fault probe_reach(const struct relay_probe *probe, int64_t *round_trip_ms);

/* The name of a limit in its NIP-11 document that is too tight for a ledger, or NULL. */
const char *probe_tight_limit(const struct relay_probe *probe);

/* Whether it takes an event of this time and about this size, which it isn't asked to keep. */
MUST_USE bool probe_takes(const struct relay_probe *probe, const struct signer *signer, int64_t at,
                          size_t size);

/* Whether it takes an event as old as a ledger gets. It may keep one small event. */
MUST_USE bool probe_takes_old(const struct relay_probe *probe, const struct signer *signer);
