/* The insides of secrets. Nothing outside this folder may include this file. */
#pragma once

#include "keys/signer.h"

enum {
    SECRET_KEY_SIZE = 32
};

/* Zeroed memory that is never swapped or dumped, has guard pages, and is wiped when freed. */
MUST_USE void *guarded_new(size_t size) __attribute__((returns_nonnull));
void guarded_free(void *memory);

/* `GUARDED uint8_t *bytes = guarded_new(…);` frees it when the scope ends. */
#define GUARDED __attribute__((cleanup(guarded_release)))

static inline void guarded_release(void *pointer)
{
    guarded_free(*(void **)pointer);
}

struct secret {
    size_t length;
    char text[SECRET_LENGTH_MAX + 1]; /* UTF-8, and zeros after it */
};

/* A pasted key's letters and digits alone, in lower case, and without a leading "nostr:". */
MUST_USE struct secret *secret_bare_key(const struct secret *pasted);

/* NULL unless the bytes are a valid secret key. */
MUST_USE struct signer *signer_from_bytes(const uint8_t *bytes);

/* Whether they are the secret of this key. It is quick enough to ask of every row of a sheet. */
bool bytes_are_secret_of(const uint8_t *bytes, const struct key *key);

const uint8_t *signer_bytes(const struct signer *signer);
