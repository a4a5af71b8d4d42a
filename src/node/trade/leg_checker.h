/* The threads that check a note against another circle's relays, and return it to the booker. */
#pragma once

#include "node/errands/desk.h"

MUST_USE struct leg_checkers *leg_checkers_new(struct desk *desk);

/* The node must have been told to stop. */
void leg_checkers_free(struct leg_checkers *checkers);

/* Circles that aren't partners have a slow lane of their own, so that they can hold up nobody. */
void leg_checkers_submit(struct leg_checkers *checkers, struct errand *errand, bool is_partner);
