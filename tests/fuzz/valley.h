/* The vectors' circle with its witnesses' secrets, so that a target can sign what it is fed. */
#pragma once

#include "core/ledger/witness.h"
#include "support/vectors.h"

struct valley {
    struct replay replay;
    struct signer *witnesses[SIGNERS_MAX];
    struct signer *circle;
};

static inline const struct valley *valley_once(void)
{
    static struct valley valley;
    if (!valley.circle) {
        valley.replay = replay_of("valley");
        const struct office *office = valley.replay.office;
        for (size_t i = 0; i < office->signer_count; i++)
            valley.witnesses[i] = vector_signer(&office->signers[i]);
        valley.circle = vector_signer(&office->circle_key);
    }
    return &valley;
}

/* The draft as the proposer's event, with a quorum's signatures. */
static inline struct event *valley_witness(const struct valley *valley, struct draft *draft)
{
    const struct office *office = valley->replay.office;
    OWNED(event) *unwitnessed = draft_event(draft, &office->proposer);
    struct digest digest = witness_digest(unwitnessed);
    struct digest message = witness_message(draft->kind, &digest);
    for (size_t i = 0; i < office->quorum; i++) {
        struct signature signature = signer_sign(valley->witnesses[i], &message);
        witness_add(draft, &office->signers[i], &signature);
    }
    struct event *event = draft_event(draft, &office->proposer);
    signer_sign_event(valley->witnesses[office_signer_index(office, &office->proposer)], event);
    return event;
}
