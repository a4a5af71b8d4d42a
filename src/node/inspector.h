/* The threads that check a note against another circle's relays, and bring it back to the booker.
 */
#pragma once

#include "node/node.h"

MUST_USE struct inspectors *inspectors_new(struct node *node);

/* The node must have been told to stop. */
void inspectors_free(struct inspectors *inspectors);

/* Circles that aren't partners have a slow lane of their own, so that they can hold up nobody. */
void inspectors_submit(struct inspectors *inspectors, struct errand *errand, bool is_partner);
