/* What a member's own blocks prove of them. The blocks are judged, and not stored. */
#pragma once

#include "reader/prove/balance.h"

struct dealings {
    int64_t since; /* the time of their last join, or 0 if its block wasn't reached */
    size_t payers; /* how many different keys have paid them */
    bool is_whole; /* else there may be more payers, in older blocks */
};

/* Follows the lines back from a proven one, through at most some 2,000 blocks. */
MUST_USE bool dealings_prove(struct dealings *dealings, struct reader *reader,
                             const struct key *key, const struct line *line,
                             struct patience patience, struct error *error);
