/* Ending the days by agreement. It goes on beside the blocks, and holds none of them up. */
#pragma once

#include "node/booking/booker.h"
#include "node/witness/sitting.h"

/* Set `parts`, and zero the rest. */
struct sealing {
    const struct booker_setup *parts;
    int64_t next_until; /* where the first day ends that isn't decided, or 0 until it is read */
    struct sitting *open;
    struct tree *tree;  /* at the open day's last height; NULL if the ledger no longer had it */
    size_t chunk_count; /* of that tree */
    struct sitting *decided; /* whose seal hasn't been seen */
    struct tree *decided_tree;
    int64_t decided_at; /* by clock_ms() */
};

void sealing_clear(struct sealing *sealing);

/* Takes up the last day that was decided, if its seal has never come. */
MUST_USE bool sealing_resume(struct sealing *sealing, struct error *error);

/* Where the next day to be sealed ends. A block must pass that first. */
int64_t sealing_next_until(struct sealing *sealing);

/* A witness's message, a seal or a head. Nothing in it has been checked. */
void sealing_hear(struct sealing *sealing, const struct event *event);

/* For a witness that votes. If it fails, the sealing must be cleared unused. */
MUST_USE bool sealing_work(struct sealing *sealing, struct witness_channel *channel,
                           struct error *error);

/* By clock_ms(): when sealing_work() is due, and since when a day has been voted on, or NEVER. */
int64_t sealing_deadline(const struct sealing *sealing);
int64_t sealing_busy_since(const struct sealing *sealing);
