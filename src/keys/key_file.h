/* The wallet's key file. Its public key is read without a passphrase. */
#pragma once

#include "base/buf.h"
#include "keys/ncryptsec.h"

/* A watched key is `{.key = key}`. */
struct key_file {
    struct key key;
    bool can_sign;
    struct ncryptsec locked; /* if it can */
};

MUST_USE bool key_file_lock(struct key_file *file, const struct signer *signer,
                            const struct secret *passphrase, struct error *error);

/* Locks what signer_import() takes. An ncryptsec must open, and is then kept with its own cost. */
MUST_USE bool key_file_import(struct key_file *file, const struct secret *pasted,
                              const struct secret *passphrase, struct error *error);

/* NULL with ERROR_WATCH_ONLY or ERROR_WRONG_PASSPHRASE, or if the secret isn't that of `key`. */
MUST_USE struct signer *key_file_unlock(const struct key_file *file,
                                        const struct secret *passphrase, struct error *error);

/* Fails with ERROR_NO_KEY only if there is no file. A damaged or newer one is left alone. */
MUST_USE bool key_file_read(struct key_file *file, const char *path, struct error *error);

/*
 * A crash leaves the old file or the new. Both fail with ERROR_KEY_EXISTS rather than lose a key:
 * creating if there is any file, and replacing unless the new one holds all that the old did.
 */
MUST_USE bool key_file_create(const struct key_file *file, const char *path, struct error *error);
MUST_USE bool key_file_replace(const struct key_file *file, const char *path, struct error *error);

/* The file's JSON, which a backup holds too. */
MUST_USE bool key_file_from_json(struct key_file *file, const cJSON *json, struct error *error);
void json_put_key_file(struct buf *out, const char *key, const struct key_file *file);
