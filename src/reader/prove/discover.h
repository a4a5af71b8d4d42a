/* Finding block 1, and the roles blocks that lead from it to the present office. */
#pragma once

#include "reader/ask/state.h"

/*
 * What every flow checks first: that there is a net, no alarm, and block 1, which it seeks on the
 * link's hints and then on those of the directory.
 */
MUST_USE bool discover_circle(struct reader *reader, struct patience patience, struct error *error);

/* The filter for the roles blocks that may follow the office in hand. */
MUST_USE struct filter discover_roles_filter(struct reader *reader);

/* Seeks a succession on the hints, and then by the directory. Finding none is no failure. */
MUST_USE bool discover_elsewhere(struct reader *reader, struct patience patience,
                                 struct error *error);

/* Applies the succession once its height shows no rival on as many relays as just `answered`. */
MUST_USE bool discover_succeed(struct reader *reader, size_t answered, struct patience patience,
                               struct error *error);
