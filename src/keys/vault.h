/* Any bytes under a passphrase, for backups: scrypt and XChaCha20-Poly1305, with a version. */
#pragma once

#include "base/buf.h"
#include "keys/secret.h"

/* Appends the encrypted file to `out`. */
MUST_USE bool vault_lock(struct buf *out, const void *bytes, size_t length,
                         const struct secret *passphrase, struct error *error);

/* Tells a foreign, damaged or newer file without a passphrase. */
MUST_USE bool vault_check(const void *bytes, size_t length, struct error *error);

/* Appends all that was locked to `out`, or nothing. Fails as above, or ERROR_WRONG_PASSPHRASE. */
MUST_USE bool vault_unlock(struct buf *out, const void *bytes, size_t length,
                           const struct secret *passphrase, struct error *error);
