/*
 * Sends what the booker has committed to every listed relay, in order, and sees that it stays
 * there. It holds answers back until what they name is final.
 */
#pragma once

#include "node/errands/errand.h"
#include "node/home/setup.h"
#include "node/sync/progress.h"
#include "node/sync/recent.h"

enum {
    FINALITY_WAIT_MS = 5000,
    LINGER_MS = 2000
};

/* It sends nothing until it is given an office. */
MUST_USE struct publisher *publisher_new(const struct node_setup *setup,
                                         struct recent_blocks *recent);
void publisher_free(struct publisher *publisher);

/* The next seven are the booker's, whose connection `db` is. This one starts on other relays. */
void publisher_set_office(struct publisher *publisher, const struct office *office, struct db *db);

/* Says that there may be more to send. */
void publisher_announce(struct publisher *publisher, struct db *db);

/*
 * For one of several witnesses. No block above `height` is sent, and to its `own` relays none that
 * no other holds. It counts from the next announcement.
 */
void publisher_hold_back(struct publisher *publisher, int64_t height, relay_set own);

/* Notes that a listed relay has sent this block, and so needn't be sent it. */
void publisher_credit(struct publisher *publisher, const struct url *relay, int64_t height);

/* Finishes the errand when its answer's position is final, or its time is up. */
void publisher_await(struct publisher *publisher, struct errand *errand);

/* Finishes those whose time is up, and gives the next deadline. */
int64_t publisher_expire(struct publisher *publisher);

/* Stops sending, stores the progress, and finishes every errand. */
void publisher_close(struct publisher *publisher, struct db *db);

/* Stores each relay's progress that has changed. */
void publisher_store_progress(struct publisher *publisher, struct db *db);

/* Waits until a block is final. */
bool publisher_await_block(struct publisher *publisher, int64_t height, struct patience patience);

/* Waits until every relay that has no fault holds everything: for a node that is about to stop. */
void publisher_linger(struct publisher *publisher, struct patience patience);
