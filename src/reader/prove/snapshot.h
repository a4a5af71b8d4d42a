/* An account's line from the newest day's snapshot, for when the node gives no proof. */
#pragma once

#include "reader/ask/state.h"
#include "store/standings.h"

/* Moves `standing` up to the newest seal's height, if that is above it and at most `tip`. */
MUST_USE bool snapshot_prove(struct reader *reader, const struct account *account, int64_t tip,
                             struct patience patience, struct standing *standing);
