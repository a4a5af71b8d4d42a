/* The relays that a reader talks to, and their health. */
#pragma once

#include "reader/ask/state.h"

/* The listed relays, in the office's order. */
struct peers peers_listed(struct reader *reader);

/* The relays at these addresses, each once; and the same without those that are listed. */
struct peers peers_of(struct reader *reader, const struct url *urls, size_t count);
struct peers peers_unlisted(struct reader *reader, const struct url *urls, size_t count);

void peer_answered(struct peer *peer, int64_t round_trip_ms);
void peer_failed(struct peer *peer, enum fault fault);

/* Whether it was silent when last asked, not long ago: then it is asked, but not waited for. */
bool peer_is_dormant(const struct peer *peer);

/* Stores the health that has changed. */
void peers_store_health(struct reader *reader);
