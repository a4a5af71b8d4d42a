/* The user's own words about a note, which stay in the home. */
#pragma once

#include "wallet/home/wallet.h"

/* Makes the text safe to show, or says that it is too long or holds a secret key. */
MUST_USE bool memo_from_typed(char memo[MEMO_SIZE], const char *typed, struct error *error);

/* Replaces the note's memo. An empty text removes it. */
MUST_USE bool label_set(struct wallet *wallet, const struct digest *note, const char *text,
                        struct error *error);
