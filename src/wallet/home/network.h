/* The state of a circle's relays and witnesses, and how the balance was proven. */
#pragma once

#include "store/health.h"
#include "wallet/home/wallet.h"
#include "wallet/home/witnesses.h"
#include "wallet/text/phrase.h"

struct relay_report {
    struct relay_health health;
    int64_t newest_block; /* or 0 */
    bool is_awaited;      /* it has neither answered nor failed yet */
};

/* Starts as `{0}`, and may be handed to another thread. */
struct network_report {
    struct office *office;
    struct relay_report relays[RELAYS_MAX]; /* in the office's order */
    struct balance balance;
    struct shares shares;
    size_t confirmed;     /* witnesses of the block that the balance is proven against */
    struct copies copies; /* of that block */
};

void network_report_clear(struct network_report *report);

/* What the store knows, beside a balance that the caller has, as from a feed. */
MUST_USE bool network_recall(struct wallet *wallet, const struct balance *balance,
                             struct network_report *report, struct error *error);

/*
 * Proves the balance, and gives the slowest relay a moment more, or all the time that it may take.
 */
MUST_USE bool network_probe(struct wallet *wallet, bool awaits_all, struct patience patience,
                            struct network_report *report, struct error *error);

/* Whether the relay answered the last time that it was asked. */
bool relay_is_answering(const struct relay_report *relay);

/* How the balance was proven, step by step. */
struct phrases phrase_proof_steps(const struct network_report *report);
