/* Founding a circle. */
#pragma once

#include "core/ledger/mirror.h"
#include "node/home/policy.h"

enum {
    USUAL_MORNING = 4
};

struct founding {
    const char *name;
    struct currency currency;
    const char *tz;
    int morning;
    const char *rate_source;
    const char *rate_description;
    struct roster roster; /* of whose signers only the count is set */
};

/* Whether a circle could be founded so. It touches no file. */
MUST_USE bool founding_check(const struct founding *founding, struct error *error);

/* Makes the keys in a locked home, and stores block 1 for the node to publish. */
MUST_USE bool founding_carry_out(const struct founding *founding, const struct policy *policy,
                                 const struct node_home *home, struct error *error);
