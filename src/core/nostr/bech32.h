/* Bech32 (BIP-173) without its limit on length, as Nostr uses it. It allocates nothing. */
#pragma once

#include "base/lang.h"

/* The size of a text, with its NUL. */
#define BECH32_SIZE(prefix, length) (sizeof(prefix) + ((length)*8 + 4) / 5 + 7)

void bech32_encode(char *text, const char *prefix, const uint8_t *bytes, size_t length);

/* How many bytes a text of this length holds, if it has this prefix. */
size_t bech32_length(const char *prefix, const char *text);

/* True if `text`, in either case, has this prefix, exactly `length` bytes and its checksum. */
MUST_USE bool bech32_decode(uint8_t *bytes, size_t length, const char *prefix, const char *text);
