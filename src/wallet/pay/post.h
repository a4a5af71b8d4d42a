/*
 * Messages on their way out. Each is sealed and stored first, and then sent until a relay has it.
 */
#pragma once

#include "core/wire/letter.h"
#include "wallet/home/wallet.h"

struct signer;

enum {
    POST_BESIDE_MS = 3000, /* how long a payment's command waits for its message */
    LETTER_TEXT_MAX = 8000 /* bytes, of one that is written here */
};

/* Makes a typed text safe, or refuses an empty or a long one, or a secret key. */
MUST_USE char *post_text_from_typed(const char *typed, size_t most, const struct key *own,
                                    struct error *error);

/* Stores a message that is read or written, unless it is there. True if it wasn't. */
bool post_store(struct wallet *wallet, const struct letter *letter);

/* Seals a message to the link's receiver, stores it whole or not at all, and gives its id. */
MUST_USE bool post_write(struct wallet *wallet, const struct signer *signer, const struct link *to,
                         const char *typed, struct digest *id, struct error *error);

/* The same for a checked text about a note. It leaves once that is paid, and can't fail it. */
void post_write_beside(struct wallet *wallet, const struct signer *signer, const struct link *to,
                       const char *text, const struct digest *note);

/* Whether a message about the note has yet to leave. */
bool post_waits_beside(struct wallet *wallet, const struct digest *note);

/* Follows a circle to its present relays. If too few answer, those that are known will do. */
MUST_USE bool post_find_relays(struct reader *reader, struct patience patience,
                               struct error *error);

/* Sends all that is due, and gives how many messages have yet to reach their receiver's relays. */
size_t post_send(struct wallet *wallet, struct patience patience);

/* On how many relays a message that this home wrote was left. */
size_t post_copies(struct wallet *wallet, const struct digest *id);

/* Tells other clients where to write to this key, unless it has said so. It can't fail. */
void post_announce(struct wallet *wallet, const struct signer *signer, struct patience patience);
