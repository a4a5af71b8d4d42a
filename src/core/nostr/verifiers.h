/* Keys that were parsed lately: parsing one costs about a tenth of checking a signature. */
#pragma once

#include "core/nostr/values.h"

/* `{0}` is an empty one. For one thread at a time, and of bounded size. */
struct verifiers {
    struct verifier_slot *slots;
};

void verifiers_clear(struct verifiers *verifiers);

/* The same as verifier_of(). With NULL, nothing is remembered. */
struct verifier verifiers_get(struct verifiers *verifiers, const struct key *key);
