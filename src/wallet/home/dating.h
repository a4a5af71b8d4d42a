/*
 * The time that events are dated by. A note from the future can't be proven dead before then, and
 * holds its token so long; one from the past only expires. So the earlier clock counts, this
 * machine's or the node's, and the node needn't be trusted.
 */
#pragma once

#include "reader/prove/reader.h"

/* A plain value. `{0}` goes by this machine's clock alone. */
struct dating {
    int64_t node_epoch_ms;
};

/*
 * Learns the node's clock, unless that is known or needless. Without an answer it fails only if
 * this machine's is more than a day past the newest stored block. The office must be known.
 */
MUST_USE bool dating_learn(struct dating *dating, struct reader *reader, const struct key *asker,
                           struct patience patience, struct error *error);

int64_t dating_now(struct dating dating);
