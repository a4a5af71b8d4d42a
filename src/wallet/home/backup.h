/* Keeping what the relays can't give back: in one encrypted file, and the key on paper too. */
#pragma once

#include "keys/key_file.h"
#include "wallet/home/wallet.h"

enum {
    BACKUP_SIZE_MAX = 512 << 20
};

/* Whether the home holds a secret key of which no backup has been made. */
bool backup_is_due(struct wallet *wallet);

/*
 * Writes the file. The passphrase must be the key's, so that nobody keeps a backup that they can't
 * open; a home without a secret may choose any. It replaces only a backup that this home wrote
 * or restored, or one of its key that holds nothing more.
 */
MUST_USE bool backup_write(struct wallet *wallet, const char *path, const struct secret *passphrase,
                           struct error *error);

/* Reads a backup, and tells a damaged one before anyone types a passphrase. */
MUST_USE bool backup_load(struct buf *file, const char *path, struct error *error);

/*
 * Restores all of it or nothing, and reloads the wallet, which needs HOME_CREATE. A home with the
 * same key and circle gains what it lacks; one with another is left alone.
 */
MUST_USE bool backup_restore(struct wallet *wallet, const struct buf *file,
                             const struct secret *passphrase, struct error *error);

/* Appends a page to print, in HTML, with the link and the encrypted key as text and QR codes. */
MUST_USE bool backup_sheet(struct buf *out, struct wallet *wallet, struct error *error);
