/* The checks before a prevote that no audit can repeat, since they rest on what a witness sees. */
#pragma once

#include "node/witness/pool.h"
#include "node/witness/sitting.h"

enum {
    CLOCK_TOLERANCE_S = 120
};

enum vetting {
    VETTING_FAILED,
    VETTING_UNDECIDED, /* this witness is still looking something up */
    VETTING_PASSED,
};

/* For a valid block that another has built. `why` is set unless it has passed. */
enum vetting vet_block(const struct ledger *ledger, const struct pool *pool,
                       const struct sitting *sitting, const struct motion *motion,
                       const char **why);

/* The part of that which holds the block's entries against the pool. */
enum vetting vet_entries(const struct state *state, const struct pool *pool,
                         const struct motion *motion, const char **why);
