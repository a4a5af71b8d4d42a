/* Looking after the home's key once it is set: taking it elsewhere, and changing its passphrase. */
#pragma once

#include "keys/key_file.h"
#include "wallet/wallet.h"

MUST_USE bool key_care_read(const struct wallet *wallet, struct key_file *file,
                            struct error *error);

/* The key as it is stored, under its passphrase. Fails with ERROR_WATCH_ONLY if there is none. */
MUST_USE bool key_care_export(const struct wallet *wallet, struct ncryptsec *locked,
                              struct error *error);

/* Stores the unlocked key under a new passphrase. Whatever happens, the old or the new opens it. */
MUST_USE bool key_care_relock(const struct wallet *wallet, const struct signer *signer,
                              const struct secret *passphrase, struct error *error);

/* What to tell the user afterwards. */
const char *key_care_relocked_phrase(void);
