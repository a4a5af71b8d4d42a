/* When a node may sign by its clock: once the relays have borne it out, and until it jumps. */
#pragma once

#include "node/errands/desk.h"

/* `{0}` believes nothing yet. */
struct clock_watch {
    bool has_believed;
    int64_t offset; /* between the two clocks, when they were last believed */
    const struct node_home *home;
    int64_t noted; /* the time last written there */
};

/* For the ledger's thread. It asks the relays that it has `reached`; `signer` signs the trials. */
MUST_USE bool clock_watch_confirm(struct clock_watch *watch, const struct desk *desk,
                                  const struct signer *signer, relay_set reached,
                                  struct error *error);

/* The time for the next block. False if the clock has jumped, and must be confirmed again. */
MUST_USE bool clock_watch_read(struct clock_watch *watch, const struct ledger *ledger, int64_t *at);
