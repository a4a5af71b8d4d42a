#include "core/nostr/verifiers.h"

#include "base/memory.h"

#include <string.h>

enum {
    SLOTS = 16384
};

struct verifier_slot {
    struct key key;
    struct verifier verifier;
};

void verifiers_clear(struct verifiers *verifiers)
{
    free(TAKE(verifiers->slots));
}

/* A key takes its slot from whoever had it, so keys made to collide only lose the gain. */
struct verifier verifiers_get(struct verifiers *verifiers, const struct key *key)
{
    if (!verifiers)
        return verifier_of(key);
    if (!verifiers->slots)
        verifiers->slots = xcalloc(SLOTS, sizeof *verifiers->slots);
    uint32_t number;
    memcpy(&number, key->bytes + KEY_SIZE - sizeof number, sizeof number);
    struct verifier_slot *slot = &verifiers->slots[number % SLOTS];
    if (!slot->verifier.valid || !key_equal(&slot->key, key))
        *slot = (struct verifier_slot){*key, verifier_of(key)};
    return slot->verifier;
}
