/* NIP-44 version 2: texts that only two keys can read. */
#pragma once

#include "keys/signer.h"

enum {
    NIP44_TEXT_MAX = 65535
};

/* One signer's side of it, with one other key at a time. For one thread; the signer outlives it. */
struct conversation;

MUST_USE struct conversation *conversation_new(const struct signer *signer);
void conversation_free(struct conversation *conversation);
DEFINE_OWNED(conversation)

/* The payload. NULL if `other` is no point of the curve, or the text is empty or too long. */
MUST_USE char *conversation_encrypt(struct conversation *conversation, const struct key *other,
                                    const char *text);

/* NULL unless one of the two wrote the payload, and its text has no NUL. */
MUST_USE char *conversation_decrypt(struct conversation *conversation, const struct key *other,
                                    const char *payload);
