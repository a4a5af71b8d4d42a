/* Which of the reader's own entries a decision of the Heart accounts for. */
#pragma once

#include "core/rules/state.h"
#include "store/evidence.h"

/* In the column `signed` of `entries`, beside 0 and 1. */
enum {
    SIGNED_BY_HEART = 2
};

/* A step of a schema that holds evidence. */
extern const char decided_schema_2[];

/* Whether any entry has the type of a decision's, and isn't marked. */
bool decided_is_awaited(struct evidence *evidence);

/* Marks each that the Heart, in this state, explains. */
void decided_mark(struct evidence *evidence, const struct state *state);
