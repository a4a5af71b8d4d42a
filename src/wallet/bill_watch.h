/* Learning from the relays what has become of requests. */
#pragma once

#include "wallet/bill.h"

/* Reads back the stored blocks that pay requests and aren't known to be final. */
MUST_USE bool bills_settle(struct wallet *wallet, struct patience patience, struct error *error);

/* Follows the ledger until the request has ended. `report` is told of each payment before that. */
MUST_USE bool bill_await(struct wallet *wallet, struct bill *bill,
                         void (*report)(void *context, const struct bill *bill), void *context,
                         struct patience patience, struct error *error);
