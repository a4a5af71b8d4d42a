/* Secrets that follow from other secrets. */
#pragma once

#include "core/ledger/link.h"
#include "keys/signer.h"

/* The key of an invitation. Its public half names the invitation in acts and in the ledger. */
MUST_USE struct signer *signer_of_invite(const struct digest *circle, const struct invite *invite);
struct key invite_key(const struct digest *circle, const struct invite *invite);

/* For a thread that may outlast the signer's owner. */
MUST_USE struct signer *signer_copy(const struct signer *signer);

/* The text as base64 that only this signer can read, for the caller to free. */
MUST_USE char *signer_encrypt(const struct signer *signer, const char *text);

/* NULL unless this signer encrypted it. */
MUST_USE char *signer_decrypt(const struct signer *signer, const char *encrypted);
