/* Learning from the relays what has become of requests. */
#pragma once

#include "wallet/shop/requests.h"

/* Reads back the stored blocks that pay requests and aren't known to be final. */
MUST_USE bool requests_settle(struct wallet *wallet, struct patience patience, struct error *error);

/* Follows the ledger until the request has ended. `report` is told of each payment before that. */
MUST_USE bool request_await(struct wallet *wallet, struct payment_request *request,
                            void (*report)(void *context, const struct payment_request *request),
                            void *context, struct patience patience, struct error *error);
