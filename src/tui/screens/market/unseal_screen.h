/* The key, for the screens of messages: they ask for it only while the postman doesn't hold it. */
#pragma once

#include "tui/app/postman.h"
#include "tui/parts/unlock.h"

/* As unlock_describe() and unlock_signer(). */
void postman_describe_unlock(struct postman *postman, struct view *view, struct field *passphrase);
MUST_USE struct signer *postman_signer(struct postman *postman, struct job *job,
                                       struct field *passphrase, struct error *error);

/* Asks for the key, and opens the messages that wait for it. */
void unseal_open(void);
