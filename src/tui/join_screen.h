/* Asking to become a member. */
#pragma once

#include "keys/signer.h"

/* Takes over a key that was just made, to spare typing the passphrase a third time; or NULL. */
void join_open(struct signer *signer);
