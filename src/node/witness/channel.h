/* A witness's line to the others: a standing subscription on every listed relay, kept alive. */
#pragma once

#include "core/ledger/office.h"
#include "keys/signer.h"
#include "node/home/setup.h"

struct witness_channel;

/* It shares the office, and takes the filters. `signer` outlives it. */
MUST_USE struct witness_channel *witness_channel_new(const struct node_setup *setup,
                                                     const struct office *office,
                                                     const struct signer *signer,
                                                     struct filter_list *filters);
void witness_channel_free(struct witness_channel *channel);
DEFINE_OWNED(witness_channel)

/* Each goes to every relay that is up. Nothing tells whether it arrived. */
void witness_channel_say(struct witness_channel *channel, const struct draft *draft);
void witness_channel_publish(struct witness_channel *channel, const struct event *event);

/* A live event comes once, though every relay sends it. */
struct heard {
    struct event *event; /* unchecked; or NULL */
    int64_t height; /* without an event: of a block that witness_channel_know_block() was told of */
    const struct url *relay; /* that sent it */
    uint64_t fingerprint;
};

void heard_clear(struct heard *heard);

/* False if nothing comes in time. What comes may be empty: a relay has answered, or has failed. */
MUST_USE bool witness_channel_hear(struct witness_channel *channel, struct patience patience,
                                   struct heard *heard);

/* Further copies of this block, which is in the ledger, come as its height alone. */
void witness_channel_know_block(struct witness_channel *channel, const struct heard *heard,
                                int64_t height);

/* Asks each relay that owes no answer for stored events, which come like the rest. */
void witness_channel_inquire(struct witness_channel *channel, const struct filter_list *filters);

/* Those that have answered an inquiry that was made at that clock_ms() or later. */
relay_set witness_channel_answered(const struct witness_channel *channel, int64_t since);
