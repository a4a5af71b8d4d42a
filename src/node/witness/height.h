/* The next block while it is open: judging and building it, afresh too if it must be recovered. */
#pragma once

#include "node/witness/pool.h"
#include "node/witness/recovery.h"
#include "node/witness/sitting.h"

/* Set `parts`, and zero the rest. */
struct height {
    const struct booker_setup *parts;
    struct verifiers payers;

    struct sitting *sitting; /* NULL for one who doesn't vote */
    const char *doubt;       /* why a prevote is being held back, or NULL */

    struct recovery_acts acts;
    struct sitting **lapsed; /* each decided a block that was lost; the oldest first */
    size_t lapsed_count;
    struct event *recovery; /* under which `sitting` is held, or NULL */
    struct digest ripe;     /* a recovery that has passed, and waits for the relays' word */
    int64_t ripe_since;     /* by clock_ms() */
    int64_t recovery_due;   /* to be looked into */
};

void height_clear(struct height *height);

/* Lets go of the last height. One who `votes` goes on from what the journal has of the next. */
MUST_USE bool height_open(struct height *height, bool votes, struct error *error);

/* False if the ballot is about something else. */
bool height_hear(struct height *height, const struct ballot *ballot, const struct event *event);

/* The time for the next block. */
int64_t height_time(const struct height *height);

/* Sifts the pool, and gives the answers that need no block. */
MUST_USE bool height_sift(struct height *height, struct pool *pool, bool only_new,
                          struct error *error);

/* The same on my turn, and proposes a block if anything calls for one, or it `is_needed`. */
MUST_USE bool height_lead(struct height *height, struct pool *pool, bool is_needed,
                          struct error *error);

/* Prevotes on a new proposal, as soon as it can be told whether that is right. */
void height_vet(struct height *height, const struct pool *pool);

/* Opens the height afresh once a recovery has passed, and the relays have shown no block. */
MUST_USE bool height_recover(struct height *height, struct witness_channel *channel,
                             struct error *error);
