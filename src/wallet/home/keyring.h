/*
 * The home's one key: setting it, unlocking it, and changing its passphrase. Setting it needs
 * HOME_CREATE, and fails with ERROR_KEY_EXISTS if the home has one.
 */
#pragma once

#include "keys/key_file.h"
#include "wallet/home/wallet.h"

/* Sets a key that is encrypted already, as in a backup. Like the next three, it reloads. */
MUST_USE bool keyring_install(struct wallet *wallet, const struct key_file *file,
                              struct error *error);

/* Encrypts the signer's key with the passphrase, which takes about a second. */
MUST_USE bool keyring_store(struct wallet *wallet, const struct signer *signer,
                            const struct secret *passphrase, struct error *error);

/* Takes pasted hex or an nsec, and encrypts it; or an ncryptsec, which must open and is kept. */
MUST_USE bool keyring_import(struct wallet *wallet, const struct secret *pasted,
                             const struct secret *passphrase, struct error *error);

MUST_USE bool keyring_watch(struct wallet *wallet, const struct key *key, struct error *error);

/* Fails with ERROR_NO_KEY or ERROR_WATCH_ONLY: ask it before asking for a passphrase. */
MUST_USE bool keyring_can_sign(const struct wallet *wallet, struct error *error);

/* Takes about a second. */
MUST_USE struct signer *keyring_unlock(const struct wallet *wallet, const struct secret *passphrase,
                                       struct error *error);

MUST_USE bool keyring_read(const struct wallet *wallet, struct key_file *file, struct error *error);

/* The key as it is stored, under its passphrase. Fails with ERROR_WATCH_ONLY if there is none. */
MUST_USE bool keyring_export(const struct wallet *wallet, struct ncryptsec *locked,
                             struct error *error);

/* Stores the unlocked key under a new passphrase. Whatever happens, the old or the new opens it. */
MUST_USE bool keyring_relock(const struct wallet *wallet, const struct signer *signer,
                             const struct secret *passphrase, struct error *error);

/* What to tell the user afterwards. */
const char *keyring_relocked_phrase(void);
