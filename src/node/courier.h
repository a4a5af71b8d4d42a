/* The threads that take each open xout to its circle, and bring back the xin or rej. */
#pragma once

#include "node/node.h"

MUST_USE struct couriers *couriers_new(struct node *node);

/* The node must have been told to stop. */
void couriers_free(struct couriers *couriers);

/* For the booker: sees that each circle with open legs has a courier, and wakes it. */
void couriers_rouse(struct couriers *couriers, struct db *db);
