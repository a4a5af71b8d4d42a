/* A Nostr relay on loopback that keeps its events in memory, for practice and for benchmarks. */
#pragma once

#include "core/nostr/url.h"

struct relay;

/* Starts it on a free port of 127.0.0.1, with a thread of its own. */
MUST_USE struct relay *relay_new(struct error *error);

/* Stops it, and forgets its events. */
void relay_free(struct relay *relay);
DEFINE_OWNED(relay)

/* Such as ws://127.0.0.1:40123. It lasts as long as the relay. */
const struct url *relay_url(const struct relay *relay);
