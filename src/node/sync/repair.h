/* Finding and replacing the copies that a relay has lost, or never had. */
#pragma once

#include "node/serve/node.h"

struct repair {
    struct db *db;
    struct mailbox *mailbox;
    const struct url *relay;
    struct cancel *cancel;
    bool repairs;              /* or only counts */
    int64_t last[TRACK_COUNT]; /* how far to look */
    bool gives_way;            /* pauses between parcels, to leave time for payments */
};

struct repair_result {
    enum fault fault;      /* that ended it early */
    size_t missing;        /* when it was first asked for */
    size_t blocks_lacking; /* in the end */
    int64_t first_lacking; /* the lowest height of those, or 0 */
};

/* Reads every stored event back from one relay. */
MUST_USE struct repair_result repair_relay(const struct repair *repair);

/* Takes the node, and repairs each listed relay after the start and then once a day. */
void *repair_run(void *argument);
