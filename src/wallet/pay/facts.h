/* Reading, from the stored evidence, the facts that a payment's status rests on. */
#pragma once

#include "wallet/home/wallet.h"
#include "wallet/pay/verdict.h"

/*
 * How far back the payer's lines must be whole before the note counts as dead. For a token that is
 * all the way, since another copy of the wallet may have paid it at any time.
 */
int64_t facts_lines_since(const struct note *note, bool has_token);

/* The reader of the circle that a note across circles goes to. */
MUST_USE struct reader *facts_other_reader(struct wallet *wallet, const struct note *note,
                                           struct error *error);

/* Under a fork alarm nothing counts as final. `refusal` is left to the caller. */
MUST_USE bool facts_gather(struct wallet *wallet, const struct note *note, bool has_token,
                           struct payment_facts *facts, struct error *error);

/* The `pay` or `xout` with which a block books the note, or NULL. */
const struct entry *block_booking(const struct block *block, const struct digest *note);
