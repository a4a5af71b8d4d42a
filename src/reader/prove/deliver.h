/* Leaving many events on a circle's relays, of which some may show them only to their receiver. */
#pragma once

#include "reader/ask/circle.h"

/*
 * Sets each of `holders` to the number of relays that gave the event back, or that accepted it and
 * ask for a login. The office must be known.
 */
void relays_deliver(struct reader *reader, struct event *const *events, size_t count,
                    size_t *holders, struct patience patience);
