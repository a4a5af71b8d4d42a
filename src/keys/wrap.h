/*
 * NIP-59: an unsigned event in a seal that its author signs, in a wrap that a throw-away key signs.
 * Relays see only whom a wrap is for.
 */
#pragma once

#include "core/nostr/event.h"
#include "keys/signer.h"

enum {
    WRAP_EARLY_S = 172800 /* a seal's and a wrap's time is up to so much before the true one */
};

/* NULL if `to` is no point of the curve, or the event is too large. Likewise for the wrap. */
MUST_USE struct event *wrap_seal(const struct signer *signer, const struct event *inner,
                                 const struct key *to);

/* It needs no key, so a seal that had to wait gets a wrap that readers still look back to. */
MUST_USE struct event *wrap_around(const struct event *seal, const struct key *to, int64_t now);

/*
 * Opens the wraps on all cores. Each of `inner` gets an event whose id holds and whose author
 * signed its seal, or NULL.
 */
void wraps_open(const struct signer *signer, struct event *const *wraps, size_t count,
                struct event **inner);
