/*
 * The made-up members' market. They list what they offer and want, and answer messages: with a bill
 * if one names an offer of theirs, and by paying if it is a bill.
 */
#pragma once

#include "practice/cast.h"

struct stalls;

/* Publishes their listings and the circle's signpost. The cast outlives it. */
MUST_USE struct stalls *stalls_new(struct cast *cast, const struct node_setup *setup,
                                   struct cancel *cancel, struct error *error);
void stalls_free(struct stalls *stalls);
DEFINE_OWNED(stalls)

/* Answers what has come. */
void stalls_tick(struct stalls *stalls);
