/* A secret key that signs. It never changes, so threads may share one. */
#pragma once

#include "core/nostr/event.h"
#include "keys/secret.h"

struct signer;

/* A new key from the system's randomness, with `dice` mixed in unless it is NULL. */
MUST_USE struct signer *signer_generate(const struct secret *dice);
void signer_free(struct signer *signer);
DEFINE_OWNED(signer)

/* Whether pasted text is an ncryptsec, so that signer_import() needs its passphrase. */
bool signer_import_is_locked(const struct secret *pasted);

/* Takes hex, an nsec or an ncryptsec, with any stray spaces. Else `passphrase` may be NULL. */
MUST_USE struct signer *signer_import(const struct secret *pasted, const struct secret *passphrase,
                                      struct error *error);

/*
 * For a text that others may get to see. Fails if it holds an nsec or an ncryptsec, or the secret
 * of `own` in hex. `own` may be NULL.
 */
MUST_USE bool text_keeps_secrets(const char *text, const struct key *own, struct error *error);

const struct key *signer_key(const struct signer *signer);

struct signature signer_sign(const struct signer *signer, const struct digest *message);

/* Sets the id and the signature of an event whose author is the signer's key. */
void signer_sign_event(const struct signer *signer, struct event *event);
void signer_sign_events(const struct signer *signer, struct event_list *events);

/* A node's key, unencrypted in a file that only its owner can read. Never overwrites one. */
MUST_USE bool signer_save(const struct signer *signer, const char *path, struct error *error);
MUST_USE struct signer *signer_load(const char *path, struct error *error);
