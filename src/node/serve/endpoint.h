/* A box's public port: the node's API, and the relay. It has no route for the operator. */
#pragma once

#include "node/errands/queue.h"
#include "node/ledger/ledger.h"

struct endpoint;
struct relay;

/*
 * It listens at once, so that its port is known, and answers `busy` until it has a node. `relay`
 * may be NULL, and must outlive it.
 */
MUST_USE struct endpoint *endpoint_new(const char *address, uint16_t port, struct relay *relay,
                                       struct error *error);

/* Free it before its node. */
void endpoint_free(struct endpoint *endpoint);
DEFINE_OWNED(endpoint)

uint16_t endpoint_port(const struct endpoint *endpoint);

/* Where this process reaches the relay on 127.0.0.1, past the proxy and every limit. */
uint16_t endpoint_side_port(const struct endpoint *endpoint);

/* Once: proofs come from the ledger, and all else goes into the queue. */
void endpoint_serve(struct endpoint *endpoint, struct ledger *ledger, struct queue *errands,
                    bool allow_local);
