/* Keeping the ledger at the tip that several witnesses make: fetching, committing and spreading. */
#pragma once

#include "node/witness/height.h"

enum {
    SPREAD_AFTER_S = 5
};

/* An event for a height that isn't open yet. */
struct early {
    struct event *event;
    int64_t height;
};

/* Set `parts`, and zero the rest. */
struct follower {
    const struct booker_setup *parts;
    struct witness_channel *channel; /* for the present office */

    struct early *early; /* the oldest first */
    size_t early_count;

    int64_t shown;       /* the highest block of the ledger that a relay has sent */
    int64_t asked_up_to; /* the last height that the last inquiry named */
    int64_t asked_at;    /* by clock_ms() */
    int64_t inquiry_due;

    bool is_spreading;
    int64_t released;             /* the publisher may send up to here */
    int64_t tips[SPREAD_AFTER_S]; /* of the last seconds, the oldest first */
    int64_t tips_due;
};

void follower_clear(struct follower *follower);

/* Subscribes on the relays of the present office, in the place of any channel before. */
void follower_listen(struct follower *follower);

/* Lets the publisher begin, with all that the ledger holds. */
void follower_start_spreading(struct follower *follower);

/*
 * Commits the block if it is the next, and holds it back if it is a later one. `heard` is NULL if
 * no relay has just sent it. It fails for a second block at a height, and for a wrong one.
 */
MUST_USE bool follower_take_block(struct follower *follower, struct height *height,
                                  const struct event *event, const struct heard *heard,
                                  struct error *error);

/* Keeps the circle's newest record, which only the home with the circle key can sign. */
void follower_take_record(struct follower *follower, const struct event *event);

/* Keeps a witness's event until that height is open. */
void follower_hold(struct follower *follower, const struct event *event, int64_t height);

/* One that was held for the height that is open now, a block first; or NULL. */
MUST_USE struct event *follower_take_held(struct follower *follower);

/*
 * Asks for the blocks that may be missing, if that `is_wanted` or one is known to be, and with
 * them for the newest seals and the stewards' acts. Has others' blocks sent on when it is time.
 */
void follower_work(struct follower *follower, bool is_wanted);
