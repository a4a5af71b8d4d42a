/* The node's public API. It has no route for the operator. */
#pragma once

#include "node/serve/node.h"

struct endpoint;

/* It listens at once, so that its port is known, and answers `busy` until it has a node. */
MUST_USE struct endpoint *endpoint_new(const char *address, uint16_t port, struct error *error);

/* Free it before its node. */
void endpoint_free(struct endpoint *endpoint);
DEFINE_OWNED(endpoint)

uint16_t endpoint_port(const struct endpoint *endpoint);
void endpoint_serve(struct endpoint *endpoint, struct node *node);
