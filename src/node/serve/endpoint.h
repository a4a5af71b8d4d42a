/* The node's public API. It has no route for the operator. */
#pragma once

#include "node/errands/queue.h"
#include "node/ledger/ledger.h"

struct endpoint;

/* It listens at once, so that its port is known, and answers `busy` until it has a node. */
MUST_USE struct endpoint *endpoint_new(const char *address, uint16_t port, struct error *error);

/* Free it before its node. */
void endpoint_free(struct endpoint *endpoint);
DEFINE_OWNED(endpoint)

uint16_t endpoint_port(const struct endpoint *endpoint);

/* Once: proofs come from the ledger, and all else goes into the queue. */
void endpoint_serve(struct endpoint *endpoint, struct ledger *ledger, struct queue *errands,
                    bool allow_local);
