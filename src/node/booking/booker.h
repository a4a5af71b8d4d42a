/* Booking: all of it for a node that signs alone, and the last steps for any. */
#pragma once

#include "node/booking/docket.h"
#include "node/follow/commit.h"

/* All of it outlives the thread. */
struct booker_setup {
    struct desk *desk;
    const struct keyset *keyset;
    struct recent_blocks *recent;
    struct publisher *publisher;
    struct leg_checkers *leg_checkers;
    struct leg_closers *leg_closers;
};

/* Signs blocks and seals until the node stops, or its keys no longer make a quorum. */
void booker_serve(const struct booker_setup *parts);

/* Commits a block of so many entries, logs it, and has its legs seen to. It isn't announced. */
MUST_USE bool booker_commit(const struct booker_setup *parts, const struct commit *commit,
                            size_t entry_count, struct error *error);

/* Gives the docket's answers, each once what it names is final. */
void booker_answer(const struct booker_setup *parts, struct docket *docket);
