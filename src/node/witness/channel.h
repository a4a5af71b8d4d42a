/* A witness's line to the others: a standing subscription on every listed relay, kept alive. */
#pragma once

#include "core/ledger/office.h"
#include "keys/signer.h"
#include "node/home/setup.h"

struct channel;

/* It shares the office, and takes the filters. `signer` outlives it. */
MUST_USE struct channel *channel_new(const struct node_setup *setup, const struct office *office,
                                     const struct signer *signer, struct filter_list *filters);
void channel_free(struct channel *channel);
DEFINE_OWNED(channel)

/* Each goes to every relay that is up. Nothing tells whether it arrived. */
void channel_say(struct channel *channel, const struct draft *draft);
void channel_publish(struct channel *channel, const struct event *event);

/* A live event comes once, though every relay sends it. */
struct heard {
    struct event *event; /* unchecked; or NULL */
    int64_t height;      /* without an event: of a block that channel_know_block() was told of */
    const struct url *relay; /* that sent it */
    uint64_t fingerprint;
};

void heard_clear(struct heard *heard);

/* False if nothing comes in time. What comes may be empty: a relay has answered, or has failed. */
MUST_USE bool channel_hear(struct channel *channel, struct patience patience, struct heard *heard);

/* Further copies of this block, which is in the ledger, come as its height alone. */
void channel_know_block(struct channel *channel, const struct heard *heard, int64_t height);

/* Asks each relay that owes no answer for stored events, which come like the rest. */
void channel_inquire(struct channel *channel, const struct filter_list *filters);

/* Those that have answered an inquiry that was made at that clock_ms() or later. */
relay_set channel_answered(const struct channel *channel, int64_t since);
