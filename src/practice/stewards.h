/* A practice circle's Heart: two made-up members and the first newcomer, of whom two decide. */
#pragma once

#include "practice/actor.h"

/*
 * Answers an entry of someone real. A join hands the circle over, and brings a fee to vote on;
 * a proposal gets the votes of both. `actors` are at least two.
 */
void stewards_react(struct desk *desk, const struct actor *actors, const struct entry *entry);
