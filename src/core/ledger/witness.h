/* The witnesses' signatures on a block or a seal. */
#pragma once

#include "core/ledger/office.h"
#include "core/nostr/draft.h"

/* The hash without those signatures, which names a block or a seal. */
struct digest witness_digest(const struct event *event);

/* What a witness signs, and how its text begins. `kind` is KIND_BLOCK or KIND_SEAL. */
const char *witness_domain(enum kind kind);
struct digest witness_message(enum kind kind, const struct digest *digest);

void witness_add(struct draft *draft, const struct key *witness, const struct signature *signature);

/* Whether the event's id and signature hold, and its author is a signer of the office. */
bool witness_wrote(const struct event *event, const struct office *office);

/* The same, and gives its witness_digest() too, for less than both would cost. */
bool witness_wrote_digest(const struct event *event, const struct office *office,
                          struct digest *digest);

/* How many signers of the office have signed the message. Only the first try of each counts. */
size_t witness_count(const struct event *event, const struct office *office,
                     const struct digest *message);

/* Whether a quorum has. It checks no signature beyond those. */
bool witness_quorum(const struct event *event, const struct office *office,
                    const struct digest *message);
