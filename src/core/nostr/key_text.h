/* Public keys as people paste them. */
#pragma once

#include "base/error.h"
#include "core/nostr/values.h"

/* Hex, an npub or an nprofile, with any "nostr:" and spaces around. Never echoes the text. */
MUST_USE bool key_from_typed(struct key *key, const char *text, struct error *error);

/* Whether the text is meant as a key, even a damaged or a secret one, rather than as a name. */
bool key_is_meant(const char *text);

struct hex_text key_npub(const struct key *key);
