/* All that is wrong with a node, as far as can be told without the network. */
#pragma once

#include "core/ledger/archives.h"
#include "node/home/bell.h"

struct trouble {
    const char *check; /* "node", "disk" or "relay" */
    const char *relay; /* a URL of the office's or of `archives`, or NULL */
    char message[ERROR_MESSAGE_SIZE];
};

struct health {
    struct bell_answer process;
    struct archives archives;
    struct trouble troubles[RELAYS_MAX + ARCHIVES_MAX + 2];
    size_t trouble_count;
};

/* Asks the running node, and reads what it has stored about its relays. */
void health_read(struct health *health, const struct node_home *home, struct db *db,
                 const struct office *office);

/* False if the home's disk is full, or nearly. */
MUST_USE bool health_check_disk(const struct node_home *home, struct error *error);
