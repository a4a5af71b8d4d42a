/* Asking to become a member. */
#pragma once

#include "keys/signer.h"
#include "wallet/people/membership.h"

/* Takes over a key that was just made, to spare typing the passphrase a third time; or NULL. */
void join_open(struct signer *signer);

/* Welcomes a member, or gives the code by which the stewards admit them. */
void join_show_result(enum membership membership);
