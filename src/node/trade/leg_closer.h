/* The threads that take each open xout to its circle, and bring back the xin or rej. */
#pragma once

#include "node/errands/desk.h"
#include "node/sync/publisher.h"

MUST_USE struct leg_closers *leg_closers_new(struct desk *desk, struct publisher *publisher);

/* The node must have been told to stop. */
void leg_closers_free(struct leg_closers *closers);

/* For the booker: sees that each circle with open legs has a closer, and wakes it. */
void leg_closers_wake(struct leg_closers *closers, struct db *db);
